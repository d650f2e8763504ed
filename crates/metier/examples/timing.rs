//! For `bench/interfaces.py`: `timing HOME METIER SKILLS TIMES TARGET JSON` calls the library TIMES times. TARGET is an
//! action, or `route` with `{"query": …}`.

use std::error::Error;

use metier::{Builder, Caller, Dirs, Policy, Request, Status};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [home, program, skills, times, target, params] = &words[..] else {
        return Err("usage: timing HOME METIER SKILLS TIMES TARGET JSON".into());
    };
    let runtime = Builder::new(Dirs::under(home)?).skills(skills).bundled(program)?.journal().build()?;
    let params: serde_json::Value = serde_json::from_str(params)?;
    let caller = Caller::from(Policy::new(std::env::current_dir()?).typed());
    for _ in 0..times.parse()? {
        if target == "route" {
            std::hint::black_box(runtime.route(&Request::new(params["query"].as_str().unwrap_or_default()))?);
            continue;
        }
        let outcome = runtime.run(target, params.clone(), caller.clone(), &|_| {}).execution.outcome;
        if outcome.status == Status::Error {
            return Err(outcome.message.into());
        }
    }
    Ok(())
}
