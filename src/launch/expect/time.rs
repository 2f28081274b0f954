//! Holds a launch to a budget of predicted time.

use super::budget::TimeLimit;
use super::{Expectation, Mark};
use crate::cl::{Files, Result};
use crate::compiler::Compiler;
use crate::launch::Launch;
use crate::launch::planner::StandIn;
use crate::launch::prediction::predict_as;
use crate::launch::trial::is_the_programs_fault;
use crate::predict::Roofline;

/// The timed launch is too large to run, so its output goes unseen. A program that does less than this share of the
/// reference's arithmetic, and moves less than this share of its bytes, is taken to have skipped the work.
const LEAST_WORK: f64 = 0.25;

impl Expectation {
    /// `programs` are the launch's own, and its reference.
    pub(in crate::launch) fn judge_time(
        &self,
        launch: &Launch,
        programs: [Option<&StandIn>; 2],
        (files, compiler): (&Option<Files>, Compiler),
        mark: &mut Mark,
    ) -> Result<()> {
        let Some(TimeLimit { ms: limit, device, size }) = self.budget.as_ref().and_then(|it| it.time.as_ref()) else {
            return Ok(());
        };
        let resized = size.as_ref().map(|size| size.applied_to(launch)).transpose()?;
        let predict = |program| {
            predict_as(resized.as_ref().unwrap_or(launch), program, device, files.clone(), compiler)
                .map_err(|error| error.within("predicting for `budget.ms`"))
        };
        let [own, reference] = programs;
        let prediction = match predict(own) {
            Err(error) if is_the_programs_fault(&error) => {
                mark.failures.push(format!("It fails while {}.", error.message.trim_end_matches('.')));
                return Ok(());
            }
            prediction => prediction?,
        };
        let numbers: Vec<_> = size.iter().flat_map(|size| size.numbers()).collect();
        let with = if numbers.is_empty() { String::new() } else { format!(" with {}", numbers.join(", ")) };
        let ms = *mark.ms.insert(prediction.ms.value);
        if ms > *limit {
            let (ms, name) = (rounded_up(ms), &device.name);
            mark.failures.push(format!("The predicted time on {name}{with} is {ms} ms, and the budget is {limit} ms."));
            if let Some(slowest) = prediction.lines.first() {
                let percent = (slowest.share * 100.0).round();
                mark.hints.push(format!("Line {} takes {percent}% of the time: {}.", slowest.line, slowest.why));
                mark.line.get_or_insert(slowest.line);
            }
            mark.hints.extend(prediction.savings.first().map(|saving| saving.message.clone()));
        } else if resized.is_some()
            && reference.is_some()
            && skips_work(prediction.roofline, predict(reference)?.roofline)
        {
            mark.failures.push(format!("The kernel{with} does too little work to give the right output."));
            mark.hints.push("Look for a loop's bound or a guard that does not follow the size.".to_owned());
        }
        Ok(())
    }
}

fn skips_work(own: Roofline, reference: Roofline) -> bool {
    let work = |of: Roofline| [of.flops, of.bytes, of.cache_bytes];
    work(own).into_iter().zip(work(reference)).all(|(own, reference)| own <= LEAST_WORK * reference)
}

/// To three digits.
fn rounded_up(number: f64) -> f64 {
    let scale = 10_f64.powi((2 - number.log10().floor() as i32).max(0));
    (number * scale).ceil() / scale
}
