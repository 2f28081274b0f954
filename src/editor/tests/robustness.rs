//! Properties that hold on any file. They run on the project's own kernels, or on those under `EDITOR_CORPUS`.

use std::path::{Path, PathBuf};

use clscope::compiler::{Input, compile};
use clscope_editor::{Answer, Ask, Cache, Renaming};

use crate::{Project, position_after, target};

const ASKS: [Ask; 8] = [
    Ask::Hover,
    Ask::Definition,
    Ask::References,
    Ask::Rename,
    Ask::Completions,
    Ask::Signatures,
    Ask::Symbols,
    Ask::Overview,
];
const MAX_FILE_BYTES: u64 = 30_000;

fn add_sources(folder: &Path, paths: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            add_sources(&path, paths);
        } else if path.extension().is_some_and(|it| it == "cl" || it == "cu" || it == "wgsl")
            && path.metadata().is_ok_and(|it| it.len() < MAX_FILE_BYTES)
        {
            paths.push(path);
        }
    }
}

/// About `count` files, spread evenly. `EDITOR_FILES` sets another count.
fn sources(count: usize) -> Vec<(String, String)> {
    let (root, mut paths) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Vec::new());
    match std::env::var("EDITOR_CORPUS") {
        Ok(folder) => add_sources(Path::new(&folder), &mut paths),
        Err(_) => ["www/gallery", "scripts/bench/kernels", "tests/cxx/behaviour"]
            .iter()
            .for_each(|it| add_sources(&root.join(it), &mut paths)),
    }
    paths.sort();
    let count = std::env::var("EDITOR_FILES").map_or(count, |count| count.parse().unwrap());
    let read = |path: &PathBuf| Some((path.file_name()?.to_str()?.to_owned(), std::fs::read_to_string(path).ok()?));
    paths.iter().step_by((paths.len() / count).max(1)).filter_map(read).collect()
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    fn offset_in(&mut self, text: &str) -> usize {
        text.floor_char_boundary(self.below(text.len() + 1))
    }
}

fn move_cursor(project: &mut Project, offset: usize) {
    (project.cursor.1, project.cursor.2) = position_after(&project.files[0].1[..offset]);
}

#[test]
fn a_file_that_is_cut_anywhere_gets_every_answer() {
    let (mut random, mut hovers) = (Random(1), 0);
    for (name, text) in sources(30) {
        for round in 0..4 {
            let from = random.offset_in(&text);
            let to = if round == 0 { text.len() } else { text.floor_char_boundary(from + random.below(60)) };
            let typed = ["", "", ".", "(", "->", "::", "{", "\"", "/*", "\n#", "<", "@"][random.below(12)];
            let (mut project, cache) =
                (Project::of(&name, &[&text[..from], typed, &text[to..]].concat()), Cache::default());
            for offset in [from + typed.len(), random.offset_in(&project.files[0].1)] {
                move_cursor(&mut project, offset);
                for ask in ASKS {
                    let asking = std::panic::AssertUnwindSafe(|| project.ask_with(ask, Some("fresh"), &cache));
                    let answer = std::panic::catch_unwind(asking)
                        .unwrap_or_else(|_| panic!("{ask:?} at {:?} of:\n{}", project.cursor, project.files[0].1));
                    hovers += usize::from(matches!(answer, Answer::Hover(Some(_))));
                }
            }
        }
    }
    assert!(hovers > 20, "only {hovers} hovers had an answer");
}

/// The IR of a program, with `fresh` as `old`.
fn compiled(project: &Project, fresh: &str, old: &str) -> Option<String> {
    let (file_name, source) = &project.files[0];
    let module = compile(&Input { source, file_name, ..Input::new("") }, &target()).module?;
    Some(module.to_string().replace(fresh, old))
}

#[test]
fn renaming_leaves_the_compiled_kernels_the_same() {
    let (mut random, mut renamed, mut refused) = (Random(2), 0, 0);
    for (name, text) in sources(24) {
        let (mut project, cache) = (Project::of(&name, &text), Cache::default());
        let Some(before) = compiled(&project, "\0", "") else { continue };
        for _ in 0..16 {
            move_cursor(&mut project, random.offset_in(&text));
            let Answer::Definition(places) = project.ask_with(Ask::Definition, None, &cache) else { unreachable!() };
            let Answer::Rename(Renaming::Possible { name: old, .. }) = project.ask_with(Ask::Rename, None, &cache)
            else {
                refused += usize::from(!places.is_empty());
                continue;
            };
            // Of the same length, so that the arrays of strings that hold it are too.
            let fresh: String = "Qz".chars().chain(std::iter::repeat('Q')).take(old.len().max(2)).collect();
            match project.ask_with(Ask::Rename, Some(&fresh), &cache) {
                Answer::Rename(Renaming::Possible { edits, .. }) => {
                    let after = compiled(&project.edited(&edits), &fresh, &old);
                    assert!(after.as_ref() == Some(&before), "'{old}' at {:?}", project.cursor);
                    renamed += 1;
                }
                _ => refused += 1,
            }
        }
    }
    println!("{renamed} renamed, {refused} refused");
    assert!(renamed > 30 && refused * 10 < renamed, "{renamed} renamed, {refused} refused");
}
