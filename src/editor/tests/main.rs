//! The editor's answers, on sources in which `$0` marks the cursor.

mod completion;
mod hover;
mod navigation;
mod rename;
mod robustness;
#[cfg(feature = "typescript")]
mod typescript;

use clscope::compiler::diagnostic::{LocatedEdit, Place};
use clscope::compiler::{Includes, Target};
use clscope::device::Profile;
use clscope_editor::{Answer, Ask, Cache, Program, Question, answer};

/// Files by name. The first is the main file, and so is any other `.cl` or `.cu`.
#[derive(Clone)]
struct Project {
    files: Vec<(String, String)>,
    options: String,
    /// The file, line and column.
    cursor: (String, u32, u32),
}

fn target() -> Target {
    Profile::model("nvidia-sm86").unwrap().target()
}

/// The line and UTF-16 column of the end of `before`.
fn position_after(before: &str) -> (u32, u32) {
    let before = before.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let last = before.rsplit('\n').next().unwrap();
    (before.matches('\n').count() as u32 + 1, last.encode_utf16().count() as u32 + 1)
}

fn offset_of(text: &str, line: u32, column: u32) -> usize {
    let start: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
    let start = start + if line == 1 && text.starts_with('\u{feff}') { 3 } else { 0 };
    let units: Vec<u16> = text[start..].chars().take(column as usize).collect::<String>().encode_utf16().collect();
    start + String::from_utf16(&units[..column as usize - 1]).unwrap().len()
}

impl Includes for Project {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.files.iter().find(|(name, _)| name == path).map(|(_, text)| text.clone().into_bytes())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.files.iter().filter_map(|(name, _)| name.strip_prefix(folder)).map(str::to_owned).collect()
    }
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let marked = files.iter().find_map(|(name, text)| Some((name, position_after(text.split_once("$0")?.0))));
        let (file, (line, column)) = marked.unwrap_or((&files[0].0, (1, 1)));
        let cursor = (file.to_string(), line, column);
        Self {
            files: files.iter().map(|(name, text)| (name.to_string(), text.replace("$0", ""))).collect(),
            options: String::new(),
            cursor,
        }
    }

    fn of(name: &str, text: &str) -> Self {
        Self::new(&[(name, text)])
    }

    fn ask_with(&self, ask: Ask, new_name: Option<&str>, cache: &Cache) -> Answer {
        let is_main = |(index, (name, _)): &(usize, &(String, String))| {
            *index == 0 || name.ends_with(".cl") || name.ends_with(".cu")
        };
        let program = |(_, (name, _)): (usize, &(String, String))| Program {
            file_name: name.clone(),
            language: None,
            options: self.options.clone(),
            target: target(),
        };
        let programs: Vec<_> = self.files.iter().enumerate().filter(is_main).map(program).collect();
        let (file, line, column) = self.cursor.clone();
        let question = Question {
            ask,
            file: Some(file),
            line: Some(line),
            column: Some(column),
            new_name: new_name.map(str::to_owned),
        };
        answer(&question, &programs, self, cache).unwrap()
    }

    fn ask(&self, ask: Ask) -> Answer {
        self.ask_with(ask, None, &Cache::default())
    }

    fn edited(&self, edits: &[LocatedEdit]) -> Self {
        let mut edited = self.clone();
        for (name, text) in &mut edited.files {
            let mut own: Vec<_> = edits.iter().filter(|edit| edit.place.file == *name).collect();
            own.sort_by_key(|edit| std::cmp::Reverse((edit.place.line, edit.place.column)));
            for LocatedEdit { place: Place { line, column, end_line, end_column, .. }, text: new } in own {
                text.replace_range(offset_of(text, *line, *column)..offset_of(text, *end_line, *end_column), new);
            }
        }
        edited
    }
}
