//! Applies an expectation to what a launch gave.

use std::collections::BTreeMap;

use super::compare::{Comparison, Tolerance};
use super::{Expectation, ExpectedFinding, Mark, Outcomes, Verdict, read_tolerance};
use crate::backend::INTENDED_RACE;
use crate::cl::{Finding, Result};
use crate::compiler::diagnostic::Severity;
use crate::compiler::source::SourceMap;
use crate::launch::given::Path;
use crate::launch::pairing::no_such_argument;
use crate::launch::plan::{Output, Plan};
use crate::launch::{Contents, Outcome};

/// How many of the checker's errors a verdict repeats.
const MAX_FAULTS: usize = 10;

/// A buffer or image of the result.
pub(crate) struct Target {
    /// What a failure calls it.
    name: String,
    place: Place,
}

enum Place {
    Argument(usize),
    Buffer(String),
}

impl Target {
    /// Finds what a key of `expect.args` means: a parameter's name or index, or an entry of `buffers`.
    fn find(key: &str, plan: &Plan, path: Path) -> Result<Self> {
        let (parameters, names) =
            (&plan.steps[0].declaration().arguments, &plan.signatures[0].names[..plan.bound.len()]);
        let index = key.parse().ok().or_else(|| names.iter().position(|name| name == key));
        let Some(index) = index.filter(|index| *index < names.len()) else {
            let buffers = plan.buffers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            return match plan.buffers.contains_key(key) {
                true => Ok(Self { name: key.to_owned(), place: Place::Buffer(key.to_owned()) }),
                false if buffers.is_empty() && !names.is_empty() => Err(path.error(no_such_argument(key, parameters))),
                false if names.is_empty() => {
                    Err(path.error(format!("the result has only the launch's `buffers`: ({buffers})")))
                }
                false => Err(path.error(format!("{}, and `buffers` has {buffers}", no_such_argument(key, parameters)))),
            };
        };
        // With `sameAs` or `use`, the contents are where the buffer is declared.
        let is_bound = |output: &Output| plan.bound[index].is_some_and(|bound| bound.memory == output.0.memory);
        let argument = plan.args.iter().position(|output| output.as_ref().is_some_and(is_bound)).map(Place::Argument);
        let buffer =
            || plan.buffers.iter().find(|(_, output)| is_bound(output)).map(|(name, _)| Place::Buffer(name.clone()));
        let name = names[index].clone();
        let place =
            argument.or_else(buffer).ok_or_else(|| path.error(format!("`{name}` is not a buffer or an image")))?;
        Ok(Self { name, place })
    }

    fn contents<'a>(&self, outcome: &'a Outcome) -> &'a Contents {
        let contents = match &self.place {
            Place::Argument(index) => outcome.args[*index].as_ref(),
            Place::Buffer(name) => outcome.buffers.get(name),
        };
        contents.expect("an outcome has all that its plan declares")
    }
}

impl Expectation {
    /// What each entry of `args` is about.
    pub(in crate::launch) fn targets(&self, plan: &Plan) -> Result<Vec<Target>> {
        self.args.keys().map(|key| Target::find(key, plan, Path::Root("expect.args").key(key))).collect()
    }

    /// Applies all but the limit on time.
    pub(in crate::launch) fn judge(&self, outcomes: Outcomes, targets: &[Target], sources: &SourceMap) -> Result<Mark> {
        let Outcomes { own: outcome, reference, .. } = outcomes;
        let mut mark = Mark { costs: outcome.findings.is_some().then(|| outcome.tally.costs()), ..Mark::default() };
        self.judge_findings(outcome.findings.as_deref().unwrap_or_default(), sources, &mut mark);
        let has_faults = !mark.failures.is_empty();
        let args = Path::Root("expect.args");
        for ((key, expected), target) in self.args.entries().iter().zip(targets) {
            let path = args.key(key);
            let tolerance = Tolerance::Stated(read_tolerance(expected, path)?.or(self.tolerance).unwrap_or(0.0));
            let mut comparison = Comparison::new(target.contents(outcome), &target.name, tolerance);
            comparison.with_expected(expected, path)?;
            comparison.add_to(&mut mark);
        }
        self.judge_against_reference(outcomes, &mut mark)?;
        // A reference that prints nothing leaves a student free to.
        let printed_by_reference = reference.map(|reference| &reference.printf).filter(|text| !text.is_empty());
        let printed = self.printf.as_ref().or(printed_by_reference);
        mark.failures.extend(printed.and_then(|text| unordered_difference(&outcome.printf, text)));
        mark.failures.extend(self.stdout.as_ref().and_then(|text| ordered_difference(&outcome.printf, text)));
        self.budget.iter().for_each(|budget| budget.judge(&outcome.tally, &mut mark));
        // A fault says what to change, and the rest may only follow from it.
        if has_faults {
            mark.hints.clear();
        }
        Ok(mark)
    }

    /// `stopped` says why the program did not end by itself, which fails it unless a finding is expected.
    pub fn judge_program(
        &self,
        stdout: &str,
        findings: &[Finding],
        launches: usize,
        stopped: Option<&str>,
        sources: &SourceMap,
    ) -> Verdict {
        let stopped = stopped.filter(|_| self.findings.as_ref().is_none_or(Vec::is_empty));
        let mut mark = Mark::default();
        mark.failures.extend(stopped.map(|reason| format!("The program does not finish: {reason}.")));
        self.judge_findings(findings, sources, &mut mark);
        mark.failures.extend(self.stdout.as_ref().and_then(|text| ordered_difference(stdout, text)));
        if let Some(least) = self.launches.filter(|least| launches < *least) {
            let noun = if launches == 1 { "kernel" } else { "kernels" };
            mark.failures.push(format!("The program launches {launches} {noun}, and should launch at least {least}."));
        }
        Verdict::of(&[mark])
    }

    /// One fault brings others with it, so an expectation that lists any error allows them all, unless it is `clean`.
    fn judge_findings(&self, findings: &[Finding], sources: &SourceMap, mark: &mut Mark) {
        let hides_races = || sources.files().iter().any(|file| file.text.to_ascii_lowercase().contains(INTENDED_RACE));
        if self.intended_races == Some(false) && hides_races() {
            mark.failures.push(format!("The comment `{INTENDED_RACE}` hides a race, and an answer may not have it."));
        }
        let expected = self.findings.as_deref();
        let absent =
            expected.unwrap_or_default().iter().filter(|it| !findings.iter().any(|finding| it.matches(finding)));
        mark.failures.extend(absent.map(ExpectedFinding::absence));
        let is_error = |it: &ExpectedFinding| it.kind.is_none_or(|kind| kind.severity() == Severity::Error);
        let allows_errors = match (self.clean, expected) {
            (Some(true), _) => false,
            (_, Some(expected)) => expected.iter().any(is_error),
            (clean, None) => clean == Some(false),
        };
        if !allows_errors {
            let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).take(MAX_FAULTS);
            for Finding { site, .. } in errors {
                let (line, message) = (site.line, site.message.trim_end_matches('.'));
                mark.failures.push(format!("The checker finds a fault on line {line}: {message}."));
                mark.line.get_or_insert(line);
            }
        }
    }
}

impl ExpectedFinding {
    /// Either side of a race is on one of its lines.
    fn matches(&self, finding: &Finding) -> bool {
        let mut sites = std::iter::once(&finding.site).chain(&finding.related);
        self.kind.map_or(finding.severity == Severity::Error, |kind| kind == finding.kind)
            && self.lines.as_ref().is_none_or(|lines| sites.any(|site| lines.contains(&site.line.into())))
    }

    fn absence(&self) -> String {
        let kind = self.kind.and_then(|kind| serde_json::to_value(kind).ok());
        let what = kind.as_ref().and_then(|kind| kind.as_str()).map_or("error".to_owned(), |kind| format!("`{kind}`"));
        let lines = self.lines.iter().flatten().map(u64::to_string).collect::<Vec<_>>().join(" or ");
        format!(
            "The checker should find {what}{}{lines}, and does not.",
            if lines.is_empty() { "" } else { " on line " }
        )
    }
}

/// Line endings do not count, nor does blank space at the very end.
fn lines(text: &str) -> std::str::Lines<'_> {
    text.trim_end().lines()
}

/// Work-items print in any order, so only how often each line occurs is compared.
fn unordered_difference(printed: &str, expected: &str) -> Option<String> {
    let mut counts = BTreeMap::<&str, [usize; 2]>::new();
    for (side, text) in [printed, expected].into_iter().enumerate() {
        lines(text).for_each(|line| counts.entry(line).or_default()[side] += 1);
    }
    let (line, [is, should]) =
        lines(expected).chain(lines(printed)).map(|line| (line, counts[line])).find(|(_, [a, b])| a != b)?;
    let [is, should] = [is, should].map(|count| if count == 1 { "once".to_owned() } else { format!("{count} times") });
    Some(format!("The line {} is printed {is}, and should be printed {should}.", quoted(line)))
}

fn ordered_difference(printed: &str, expected: &str) -> Option<String> {
    let padded = |text| lines(text).map(Some).chain([None]);
    let (index, (is, should)) =
        padded(printed).zip(padded(expected)).enumerate().find(|(_, (is, should))| is != should)?;
    let [is, should] = [(is, "missing"), (should, "absent")].map(|(line, none)| line.map_or(none.to_owned(), quoted));
    Some(format!("Line {} of the output is {is}, and should be {should}.", index + 1))
}

fn quoted(line: &str) -> String {
    let shown = &line[..line.floor_char_boundary(200)];
    format!("\"{shown}{}\"", if shown.len() < line.len() { "…" } else { "" })
}
