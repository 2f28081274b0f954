//! What is shown for the name under the pointer.

use clscope::compiler::Language;
use clscope::compiler::survey::{Declaration, Kind, Layout};

use crate::infer::is_fixed_word;
use crate::questions::Hover;
use crate::reference::{self, Context};
use crate::unit::{Spot, Unit};
use crate::workspace::Cursor;

/// How many meanings of one word, and how many overloads of a built-in, are shown.
const MAX_SHOWN: usize = 6;
const MAX_SHOWN_FIELDS: usize = 64;

fn bytes(count: u32) -> String {
    format!("{count} {}", if count == 1 { "byte" } else { "bytes" })
}

/// A struct's fields, with the offset of each and the padding between them.
fn field_lines(layout: &Layout, language: Language) -> String {
    let (mut lines, mut end) = (String::new(), 0);
    let shown = &layout.fields[..layout.fields.len().min(MAX_SHOWN_FIELDS)];
    let width = shown.iter().map(|(.., text)| text.chars().count() + 1).max().unwrap_or(0);
    let padding = |size: u32| if size > 0 { format!("  // {} of padding\n", bytes(size)) } else { String::new() };
    for (offset, size, text) in shown {
        lines += &padding(offset.saturating_sub(end));
        let field = format!("{text}{}", if language == Language::Wgsl { ',' } else { ';' });
        let is_open = layout.is_open && layout.fields.last().is_some_and(|last| last.0 == *offset);
        lines +=
            &format!("  {field:width$} // offset {offset}, {}{}\n", bytes(*size), if is_open { " each" } else { "" });
        end = end.max(offset.saturating_add(*size));
    }
    match layout.fields.len() - shown.len() {
        0 => lines + &padding(layout.size.saturating_sub(end)),
        more => format!("{lines}  // and {more} more\n"),
    }
}

fn measures(declaration: &Declaration) -> Option<String> {
    let Layout { size, align, is_open, .. } = *declaration.layout.as_ref()?;
    let offset = declaration.offset.map_or(String::new(), |offset| format!("Offset {offset}. "));
    Some(format!("{offset}Size {}{}, alignment {align}.", bytes(size), if is_open { " with one element" } else { "" }))
}

impl Cursor<'_> {
    pub fn hover(&self) -> Option<Hover> {
        let (unit, spot) = (self.unit, self.spot()?);
        unit.files[spot.file].is_name(spot.word).then_some(())?;
        let meaning = unit.meaning(spot);
        let (mut code, mut paragraphs) = (Vec::new(), Vec::new());
        let mut groups = Vec::new();
        for &index in &meaning.declared {
            if groups.len() < MAX_SHOWN && !groups.contains(&unit.declared[index].group) {
                groups.push(unit.declared[index].group);
                unit.describe(index, &mut code, &mut paragraphs);
            }
        }
        if meaning.declared.iter().all(|&index| unit.is_builtin(index)) {
            code.extend(meaning.builtin.filter(|text| !text.is_empty()));
            unit.describe_builtin(spot, &mut code, &mut paragraphs);
        }
        paragraphs.extend(
            unit.expansion(spot)
                .filter(|it| !code.iter().any(|code| code.ends_with(it)))
                .map(|it| format!("Expands to `{it}`")),
        );
        code.dedup();
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.dedup();
        (!code.is_empty()).then_some(())?;
        Some(Hover {
            place: unit.place(unit.span_of(spot))?,
            language: unit.language,
            code: code.join("\n"),
            paragraphs,
        })
    }
}

impl Unit {
    fn describe(&self, index: usize, code: &mut Vec<String>, paragraphs: &mut Vec<String>) {
        // A second `extern` declaration, for one, says less than the first.
        let is_described = |&it: &usize| !self.declared[it].declaration.text.is_empty();
        let index = if is_described(&index) || self.kind(index) == Kind::Macro {
            index
        } else {
            self.group_of(index).find(is_described).unwrap_or(index)
        };
        let declared = &self.declared[index];
        if self.kind(index) == Kind::Macro {
            code.push(self.summary(index));
            let is_option = declared.spot.is_some_and(|spot| !self.files[spot.file].is_editable());
            paragraphs.extend(is_option.then(|| "Defined by the build options.".to_owned()));
        }
        for instance in [&declared.declaration].into_iter().chain(&declared.others).filter(|it| it.kind != Kind::Macro)
        {
            code.push(match instance.layout.as_ref().filter(|layout| !layout.fields.is_empty()) {
                Some(layout) => {
                    let (head, fields) = (self.head(instance), field_lines(layout, self.language));
                    match head.split_once("{…}") {
                        Some((before, after)) => format!("{before}{{\n{fields}}}{after}"),
                        None => format!("{head} {{\n{fields}}}"),
                    }
                }
                None => self.with_value(instance),
            });
            paragraphs
                .extend(measures(instance).filter(|_| declared.others.is_empty() || instance.kind == Kind::Struct));
        }
        paragraphs.push(self.documentation(index));
    }

    fn describe_builtin(&self, spot: Spot, code: &mut Vec<String>, paragraphs: &mut Vec<String>) {
        let file = &self.files[spot.file];
        let context = match file.before(spot.word, 1) {
            // `threadIdx.x` is explained as `threadIdx` is.
            "." => {
                let whole =
                    reference::find(self.language, file.before(spot.word, 2)).filter(|it| it.kind == Kind::Variable);
                return *paragraphs = Vec::from_iter(whole.map(|it| it.documentation.clone()));
            }
            "#" => Context::Directive,
            _ if is_fixed_word(file, spot.word) => Context::before(file, spot.word),
            _ => Context::Code,
        };
        let Some(entry) = reference::find_in(self.language, context, self.word(spot)) else { return };
        if code.is_empty() {
            code.extend(entry.signatures.iter().take(MAX_SHOWN).cloned());
            code.extend(
                (entry.signatures.len() > MAX_SHOWN)
                    .then(|| format!("// and {} more", entry.signatures.len() - MAX_SHOWN)),
            );
            code.extend(entry.signatures.is_empty().then(|| entry.name.clone()));
        } else if let (Language::OpenCl, [generic, ..]) = (self.language, &entry.signatures[..]) {
            // The overload that was chosen does not name its parameters.
            let is_plain = entry.signatures.len() == 1 && !generic.contains("gentype");
            if is_plain { *code = vec![generic.clone()] } else { code.push(format!("// {generic}")) }
        }
        paragraphs.push(entry.documentation.clone());
    }

    /// What the macro that is named at `spot` became there.
    fn expansion(&self, spot: Spot) -> Option<String> {
        let start = self.span_of(spot).start;
        let tokens = &self.structure.tokens;
        let first = tokens.iter().position(|token| token.span.start == start)?;
        (self.structure.at(first) != self.word(spot)).then_some(())?;
        let is_within = |&at: &usize| (start..tokens[first].span.end).contains(&tokens[at].span.start);
        let from = (0..first).rev().take_while(is_within).last().unwrap_or(first);
        Some(self.structure.text((from..tokens.len()).take_while(is_within))).filter(|text| !text.contains("__clscope"))
    }
}
