//! A program that gives the right outputs, and what the differences from them suggest.

use super::compare::{Comparison, Misses, Tolerance};
use super::{Expectation, Mark};
use crate::cl::Result;
use crate::launch::given::{Given, Path};
use crate::launch::{Contents, Outcome};

/// `expect.reference`. With a `file_name`, its language is its own, and else the launch's.
#[derive(Clone, Debug)]
pub(in crate::launch) struct Reference {
    /// Without it, the file is read.
    pub source: Option<String>,
    pub file_name: Option<String>,
}

impl Reference {
    pub(super) fn read(given: &Given, path: Path) -> Result<Self> {
        if let Given::Text(source) = given {
            return Ok(Self { source: Some(source.clone()), file_name: None });
        }
        let wanted = r#"a source, { "file": … } or { "source": …, "fileName": … }"#;
        match given.keys().collect::<Vec<_>>()[..] {
            ["file"] if given.get("file").is_some() => Ok(Self { source: None, file_name: given.read("file", path)? }),
            ["source"] | ["fileName", "source"] if given.get("source").is_some() => {
                Ok(Self { source: given.read("source", path)?, file_name: given.read("fileName", path)? })
            }
            _ => Err(given.unexpected(wanted, path)),
        }
    }
}

/// One launch, executed three ways.
#[derive(Clone, Copy)]
pub(in crate::launch) struct Outcomes<'a> {
    /// The names of the arguments.
    pub names: &'a [String],
    pub own: &'a Outcome,
    pub reference: Option<&'a Outcome>,
    /// With nothing run. It is there only if the other two differ.
    pub initial: Option<&'a Outcome>,
}

/// A buffer of the reference's, in each of the [`Outcomes`].
struct Versions<'a> {
    name: &'a str,
    own: Option<&'a Contents>,
    right: &'a Contents,
    initial: Option<&'a [u8]>,
}

impl<'a> Outcomes<'a> {
    fn buffers(self) -> Vec<Versions<'a>> {
        let Some(reference) = self.reference else { return Vec::new() };
        let args = self.names.iter().enumerate().filter_map(|(index, name)| {
            let of = |outcome: &'a Outcome| outcome.args.get(index)?.as_ref();
            let initial = self.initial.and_then(of).map(|it| &it.bytes[..]);
            Some(Versions { name, own: of(self.own), right: of(reference)?, initial })
        });
        let named = self.own.buffers.iter().filter_map(|(name, own)| {
            let initial = self.initial.and_then(|it| it.buffers.get(name)).map(|it| &it.bytes[..]);
            Some(Versions { name, own: Some(own), right: reference.buffers.get(name)?, initial })
        });
        args.chain(named).collect()
    }

    /// Whether a buffer of the reference's is missing, or has other bytes.
    pub fn differ(self) -> bool {
        self.buffers().iter().any(|buffer| buffer.own.is_none_or(|own| own.bytes != buffer.right.bytes))
    }
}

impl Expectation {
    pub(super) fn judge_against_reference(&self, outcomes: Outcomes, mark: &mut Mark) -> Result<()> {
        let Some(reference) = outcomes.reference else { return Ok(()) };
        if reference.args.iter().all(Option::is_none) && reference.buffers.is_empty() && reference.printf.is_empty() {
            return Err(
                Path::Root("expect.reference").error("it has no buffer and prints nothing, so it checks nothing")
            );
        }
        for Versions { name, own, right, initial } in outcomes.buffers() {
            let Some(own) = own else {
                // In WGSL, a variable that the entry point does not use is no argument.
                if initial != Some(&right.bytes) {
                    mark.failures.push(format!("The kernel never uses {name}, and should write to it."));
                }
                continue;
            };
            let mut comparison =
                Comparison::new(own, name, self.tolerance.map_or(Tolerance::Rounding, Tolerance::Stated));
            comparison.with_reference(right, initial)?;
            mark.hints.extend(comparison.misses().filter(|_| initial.is_some()).map(hint));
            comparison.add_to(mark);
        }
        Ok(())
    }
}

fn hint(Misses { count, unwritten, stray, first, last }: Misses) -> String {
    let all = if count == 1 { format!("`{first}`") } else { format!("{count} numbers, from `{first}` to `{last}`,") };
    let (was, it) = if count == 1 { ("was", "it") } else { ("were", "them") };
    if unwritten == count {
        format!("{all} {was} left unchanged. Which work-item should write {it}?")
    } else if stray == count {
        format!("{all} should be left unchanged. Which work-item writes {it}, and what should stop it?")
    } else {
        format!("Follow the work-item that writes `{first}`, and compare each step with your own working.")
    }
}
