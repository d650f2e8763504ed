use metier_outcome::Outcome;

pub(crate) fn run(
    _: &crate::Executor,
    _: &crate::executor::Invocation,
    _: &metier_skill::flow::Flow,
    _: &mut crate::Execution,
) -> Outcome {
    Outcome::error("flows are not built yet")
}
