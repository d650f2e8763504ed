//! The model behind `prompt` actions: one message, or a sub-agent with a context of its own.

use metier_exec::PromptRequest;
use metier_journal::{Step, Thread};
use metier_outcome::Outcome;

use crate::dialogue::Dialogue;
use crate::task::Within;
use crate::{Model, Task, offered, prompts};

pub struct Delegate<'a> {
    pub task: &'a Task<'a>,
    pub model: &'a dyn Model,
}

impl metier_exec::Model for Delegate<'_> {
    fn answer(&self, request: &PromptRequest) -> Outcome {
        let mut policy = request.policy.clone();
        if request.prompt.skills.is_empty() {
            policy.offered.clear();
        }
        let within = Within { policy, cancel: request.cancel.clone(), model: Some(self.model), depth: request.depth };
        let name = format!("{}:{}", request.skill.name, request.action);
        let mut dialogue = Dialogue { thread: Some(name.clone()), ..Dialogue::new(self.task, self.model, within) };
        dialogue.max_steps = request.prompt.max_steps.unwrap_or(usize::MAX).min(dialogue.max_steps);
        let outcome = self.work(&mut dialogue, request).unwrap_or_else(|error| Outcome::error(error.to_string()));
        self.task.tally().threads.push(Step::Thread(Thread {
            name,
            prompt: request.text.clone(),
            steps: dialogue.steps,
        }));
        outcome
    }

    fn room(&self) -> usize {
        self.task.limits.context / 4 * 3
    }

    fn quote(&self, source: &str, text: &str) -> String {
        crate::quote(source, text)
    }
}

impl Delegate<'_> {
    fn work(&self, dialogue: &mut Dialogue, request: &PromptRequest) -> Result<Outcome, Box<dyn std::error::Error>> {
        for name in &request.prompt.skills {
            dialogue.load(self.task.library().find(name)?, None)?;
        }
        dialogue.transcript.add_user(offered::describe(&dialogue.within.policy));
        dialogue.transcript.add_user(request.text.clone());
        let ending = dialogue.run()?;
        let stopped = ending
            .limit
            .map(|limit| prompts::stopped(limit, dialogue.max_steps, self.task.limits.tokens, self.task.language));
        if ending.text.trim().is_empty() {
            return Ok(Outcome::error(stopped.unwrap_or_else(|| "the model gave no answer".to_owned())));
        }
        let sources = dialogue.steps.iter().filter_map(Step::as_call).flat_map(|call| call.outcome.sources.clone());
        Ok(Outcome::ok(ending.text).with_warnings(stopped).with_sources(sources))
    }
}
