//! Renames one thing everywhere, or says why that is not safe.
//!
//! The edits are proved before they are offered: each program is surveyed again with them, and must have the same tokens
//! but for the name, no more errors, and every word with the meaning that it had.

use clscope::compiler::Language;
use clscope::compiler::diagnostic::LocatedEdit;
use clscope::compiler::survey::{Kind, Reach};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::navigate::{Occurrence, Sighting, occurrences};
use crate::questions::Renaming;
use crate::reference;
use crate::unit::{Spot, Unit};
use crate::words::is_name_part;
use crate::workspace::{Cursor, Edited};

/// The reason to refuse.
type Allowed<T = ()> = Result<T, String>;

pub fn rename(cursor: Option<&Cursor>, new_name: Option<&str>) -> Renaming {
    let attempt =
        cursor.ok_or_else(|| "the program does not read this file".to_owned()).and_then(|it| it.rename(new_name));
    attempt.unwrap_or_else(|refusal| Renaming::Refused { refusal })
}

fn require(holds: bool, reason: impl FnOnce() -> String) -> Allowed {
    if holds { Ok(()) } else { Err(reason()) }
}

impl Cursor<'_> {
    fn rename(&self, new_name: Option<&str>) -> Allowed<Renaming> {
        let unit = self.unit;
        let spot =
            self.spot().filter(|it| unit.files[it.file].is_name(it.word)).ok_or("there is no name here to rename")?;
        let (name, index) = (unit.word(spot), unit.renamable(spot)?);
        let sightings = self.sightings(&[index]);
        sightings.iter().try_for_each(|sighting| sighting.allows_renaming(name))?;
        let mut found = occurrences(&sightings, name);
        // An import may have given it another name, which stays.
        found.retain(|it| sightings[it.sighting].unit.word(it.spot) == name);
        if let Some(shared) = found.iter().find(|it| it.is_shared) {
            let unit = &sightings[shared.sighting].unit;
            let why = match unit.meanings.contains_key(&shared.spot) {
                true => "also means something else, in another use of its macro or instance of its template",
                false => {
                    "could mean this or something else, and the compiler does not see that code as it is built now"
                }
            };
            return Err(format!("the '{name}' at {} {why}", unit.line_of(shared.spot)));
        }
        let place = unit.place(unit.span_of(spot)).ok_or("this is not in a file")?;
        let mut edits = Vec::new();
        if let Some(new_name) = new_name.filter(|&it| it != name) {
            sightings.iter().try_for_each(|sighting| sighting.accepts(new_name))?;
            let (edited, new_edits) = self.edit(&sightings, &found, new_name);
            sightings.iter().try_for_each(|sighting| sighting.is_same_with(&edited, name, new_name))?;
            edits = new_edits;
        }
        Ok(Renaming::Possible { name: name.to_owned(), place, edits })
    }

    fn edit(&self, sightings: &[Sighting], found: &[Occurrence], new_name: &str) -> (Edited<'_>, Vec<LocatedEdit>) {
        let (mut by_file, mut edits) = (FxHashMap::<&str, (&str, Vec<_>)>::default(), Vec::new());
        let mut seen = FxHashSet::default();
        for &Occurrence { sighting, spot, .. } in found {
            let unit = &*sightings[sighting].unit;
            let file = &unit.files[spot.file];
            if seen.insert((&file.name, spot.word)) {
                by_file
                    .entry(&file.name)
                    .or_insert((&file.text, Vec::new()))
                    .1
                    .push(file.words[spot.word].bytes.clone());
                edits.extend(
                    unit.place(unit.span_of(spot)).map(|place| LocatedEdit { place, text: new_name.to_owned() }),
                );
            }
        }
        let mut texts = Vec::new();
        for (file, (text, mut words)) in by_file {
            clscope_base::sort::sort_by_key(&mut words, |bytes| bytes.start);
            let (mut edited, mut copied) = (String::new(), 0);
            for bytes in words {
                edited.extend([&text[copied..bytes.start], new_name]);
                copied = bytes.end;
            }
            texts.push((file.to_owned(), edited + &text[copied..]));
        }
        (Edited { files: self.workspace.files, texts }, edits)
    }
}

impl Sighting<'_> {
    fn declarations(&self) -> impl Iterator<Item = usize> {
        (0..self.unit.declared.len()).filter(|&index| self.has(index))
    }

    fn allows_renaming(&self, name: &str) -> Allowed {
        let unit = &self.unit;
        for index in self.declarations() {
            require(!unit.is_embedded, || {
                "this code is in a script's strings, where its names may be used too".into()
            })?;
            require(!unit.is_builtin(index), || format!("'{name}' is built in"))?;
            require(unit.declared[index].spot.is_some(), || format!("a macro makes the name '{name}' with ##"))?;
            let is_global = unit.declared[index].declaration.reach == Reach::Global;
            let is_in_options = self
                .program
                .options
                .split(|c| !is_name_part(c))
                .any(|word| word == name || word.strip_prefix('D') == Some(name));
            require(!(is_global && is_in_options), || {
                format!("the build options name '{name}'; change it there first")
            })?;
            let stands_in = unit.kind(index) == Kind::Macro && reference::find(unit.language, name).is_some();
            require(!stands_in, || format!("this macro stands in for the built-in '{name}'"))?;
        }
        match unit.unspelt.iter().find(|&&(index, _)| self.has(index)) {
            Some(&(_, span)) => Err(match unit.place(span) {
                Some(place) => format!("{}:{} uses '{name}' without spelling it, as ## does", place.file, place.line),
                None => format!("the language's own headers use the name '{name}'"),
            }),
            None => Ok(()),
        }
    }

    fn accepts(&self, name: &str) -> Allowed {
        let (unit, language) = (&self.unit, self.unit.language);
        let is_name = name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(is_name_part);
        let is_reserved = language == Language::Wgsl && (name == "_" || name.starts_with("__"));
        require(is_name && !is_reserved, || format!("'{name}' is not a valid name"))?;
        for index in self.declarations() {
            let is_global = unit.declared[index].declaration.reach == Reach::Global;
            match reference::find(language, name).map(|entry| entry.kind) {
                Some(Kind::Keyword) => return Err(format!("'{name}' is a keyword")),
                Some(kind) if is_global || matches!(kind, Kind::Type | Kind::Macro) => {
                    return Err(format!("'{name}' is built in"));
                }
                _ => {}
            }
            if let Some(other) = unit.named(name).find(|&other| unit.would_clash(index, other)) {
                let place =
                    unit.declared[other].spot.map_or(String::new(), |spot| format!(" at {}", unit.line_of(spot)));
                return Err(format!("'{name}' is already declared{place}"));
            }
        }
        Ok(())
    }

    fn is_same_with(&self, edited: &Edited, old: &str, new: &str) -> Allowed {
        let before = &*self.unit;
        if edited.texts.iter().all(|(file, _)| before.file_named(file).is_none()) {
            return Ok(());
        }
        let after = self.program.survey(edited)?;
        let (old_tokens, new_tokens) = (before.users_tokens(), after.users_tokens());
        // A macro may turn its argument into a string.
        let agree = |(&one, &other): (&&str, &&str)| {
            one == other || (one, other) == (old, new) || (one.starts_with('"') && other.starts_with('"'))
        };
        let has_same_tokens = old_tokens.len() == new_tokens.len() && old_tokens.iter().zip(&new_tokens).all(agree);
        require(has_same_tokens && before.files.len() == after.files.len(), || {
            format!("macros would expand differently with '{new}' for '{old}', as when ## joins it to another word")
        })?;
        let mut spots: Vec<Spot> = before.meanings.keys().chain(after.meanings.keys()).copied().collect();
        for (file, text) in after.files.iter().enumerate() {
            spots.extend(text.spelling(new).map(|word| Spot { file, word }));
        }
        let changed = spots.into_iter().filter(|&spot| before.identity(spot) != after.identity(spot)).min();
        require(changed.is_none(), || {
            let place = changed
                .map(|spot| format!("the '{}' at {}", after.word(spot), after.line_of(spot)))
                .unwrap_or_default();
            format!("{place} would then mean something else")
        })?;
        require(after.errors <= before.errors, || format!("the name '{new}' would cause an error"))
    }
}

impl Unit {
    /// The declaration that the word at `spot` would rename.
    fn renamable(&self, spot: Spot) -> Allowed<usize> {
        let (name, meaning) = (self.word(spot), self.meaning(spot));
        let Some(&index) = meaning.declared.first() else {
            return Err(match reference::find(self.language, name).map(|entry| entry.kind) {
                Some(Kind::Keyword) => format!("'{name}' is a keyword"),
                None if meaning.builtin.is_none() => format!("no declaration of '{name}' is known"),
                _ => format!("'{name}' is built in"),
            });
        };
        let own = &self.declared[index].declaration.name;
        require(own == name, || format!("'{name}' is another name for '{own}'; rename that at its declaration"))
            .map(|()| index)
    }

    /// Whether two declarations could not have one name.
    fn would_clash(&self, one: usize, other: usize) -> bool {
        let home = |index: usize| match self.declared[index].declaration.reach {
            // Each of WGSL's modules has its own names, and one that is imported is found when the edits are proved.
            Reach::Global => (Reach::Global, None),
            Reach::Member => (Reach::Member, self.declared[index].token.and_then(|name| self.structure.parent(name))),
            Reach::Local => (Reach::Local, self.block_of(index).map(|block| *block.end())),
        };
        let is_macro = [one, other].iter().any(|&it| self.kind(it) == Kind::Macro);
        let is_placed = home(one).0 == Reach::Global || home(one).1.is_some();
        !self.is_builtin(other)
            && (is_macro || (is_placed && home(one) == home(other) && self.is_tag(one) == self.is_tag(other)))
    }

    fn line_of(&self, spot: Spot) -> String {
        let file = &self.files[spot.file].name;
        let line = self.sources.line(self.span_of(spot)).map_or(0, |(_, line)| line);
        format!("{}:{line}", file.rsplit('/').next().unwrap_or(file))
    }

    /// CUDA's toolkit is left out, since it has whichever declarations the program's names ask for.
    fn users_tokens(&self) -> Vec<&str> {
        let tokens = self.structure.tokens.iter().enumerate();
        tokens
            .filter(|(_, token)| self.offset_of(token.span).is_some())
            .map(|(index, _)| self.structure.at(index))
            .collect()
    }

    /// What a word means, in terms that renaming leaves alone: the words that declare it, and whether it is built in.
    fn identity(&self, spot: Spot) -> (Vec<Option<Spot>>, bool) {
        let meaning = self.meaning(spot);
        let first_spot = |index: usize| self.declared[index].spot;
        let mut spots: Vec<_> = meaning.declared.iter().map(|&index| first_spot(index)).collect();
        clscope_base::sort::sort(&mut spots);
        spots.dedup();
        (spots, meaning.builtin.is_some() && self.meanings.contains_key(&spot))
    }
}
