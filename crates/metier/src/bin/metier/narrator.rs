//! A run's events on the terminal: text on standard output as it comes, and the rest on standard error.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::ProgressBar;
use metier_agent::Event;
use metier_text::clean;

use crate::output;

pub struct Narrator {
    prints_text: bool,
    bar: Mutex<Option<ProgressBar>>,
}

impl Narrator {
    pub fn new(prints_text: bool) -> Self {
        Self { prints_text, bar: Mutex::default() }
    }

    pub fn tell(&self, event: Event) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Event::Progress(progress), Some(bar)) = (&event, bar.as_ref().filter(|bar| bar.length().is_some())) {
            return bar.update(|state| {
                state.set_len(progress.total);
                state.set_pos(progress.done);
            });
        }
        bar.take().inspect(|bar| bar.finish_and_clear());
        match event {
            Event::Text { text } if self.prints_text => drop(output::write(&clean(&text))),
            Event::Warning { text } => output::warn(text),
            _ if !std::io::stderr().is_terminal() => {}
            Event::Loaded { skill } => output::note(format_args!("{}skill: {}{0:#}", output::DIM, clean(&skill))),
            Event::Progress(progress) => *bar = Some(output::progress_bar(&clean(&progress.label), progress.total)),
            Event::Calling { target } => {
                let spinner = ProgressBar::new_spinner().with_message(clean(&target).into_owned());
                bar.insert(spinner).enable_steady_tick(Duration::from_millis(100));
            }
            _ => {}
        }
    }
}
