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
    screen: Mutex<Screen>,
}

#[derive(Default)]
struct Screen {
    bar: Option<ProgressBar>,
    is_in_line: bool,
}

fn spinner(label: &str) -> Option<ProgressBar> {
    let spinner = ProgressBar::new_spinner().with_message(clean(label).into_owned());
    spinner.enable_steady_tick(Duration::from_millis(100));
    Some(spinner)
}

impl Narrator {
    pub fn new(prints_text: bool) -> Self {
        Self { prints_text, screen: Mutex::default() }
    }

    pub fn tell(&self, event: Event) {
        let mut screen = self.screen.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Event::Progress(progress), Some(bar)) =
            (&event, screen.bar.as_ref().filter(|bar| bar.length().is_some()))
        {
            bar.set_length(progress.total);
            return bar.set_position(progress.done);
        }
        screen.clear_bar();
        match event {
            Event::Text { text } if self.prints_text => {
                screen.is_in_line = !text.ends_with('\n');
                let _ = output::write(&clean(&text));
            }
            Event::Warning { text } => {
                screen.end_line();
                output::warn(text);
            }
            _ if !std::io::stderr().is_terminal() => {}
            Event::Loaded { skill } => output::note(format_args!("{}skill: {}{0:#}", output::DIM, clean(&skill))),
            Event::Progress(progress) => {
                screen.bar = Some(output::progress_bar(&clean(&progress.label), progress.total))
            }
            Event::Calling { target } => screen.bar = spinner(&target),
            Event::Waiting => screen.bar = spinner("waiting for the model"),
            _ => {}
        }
    }
}

impl Screen {
    fn clear_bar(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_in_line) {
            let _ = output::write("\n");
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.clear_bar();
        self.end_line();
    }
}
