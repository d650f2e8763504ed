use metier::{Builder, Caller, Dirs, Request, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Builder::new(Dirs::usual()?).skills("examples/skills").build()?;
    let decision = runtime.route(&Request::new("How many words does this sentence have?"))?;
    let skill = decision.selected.first().ok_or("no skill fits")?;
    println!("{}", runtime.load(skill, "", &Caller::default())?);
    let ran = runtime.run(skill, json!({"text": "Skills keep know-how in files"}), Caller::default(), &|_| {});
    println!("{}", ran.execution.outcome.data);
    Ok(())
}
