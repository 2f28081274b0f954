//! Definitions, references and a file's symbols.

use std::rc::Rc;

use clscope::compiler::diagnostic::Place;
use clscope::compiler::survey::{Kind, Reach};
use clscope_base::sort::sort_by_key;
use rustc_hash::FxHashSet;

use crate::questions::{Overview, Reference, Symbol};
use crate::structure::is_function;
use crate::unit::{Spot, Unit};
use crate::workspace::{Cursor, Program};

/// One thing, as one program sees it.
pub struct Sighting<'a> {
    pub program: &'a Program,
    pub unit: Rc<Unit>,
    pub groups: FxHashSet<usize>,
}

/// A word that means the thing.
pub struct Occurrence {
    /// The index of its sighting.
    pub sighting: usize,
    pub spot: Spot,
    /// Whether it may mean something else too.
    pub is_shared: bool,
}

impl Sighting<'_> {
    pub fn has(&self, index: usize) -> bool {
        self.groups.contains(&self.unit.declared[index].group)
    }

    /// The same word of the same file, in this program.
    fn spot_like(&self, unit: &Unit, spot: Spot) -> Option<Spot> {
        Some(Spot { file: self.unit.file_named(&unit.files[spot.file].name)?, ..spot })
            .filter(|_| unit.files[spot.file].is_editable())
    }

    fn checked_spots(&self) -> impl Iterator<Item = Spot> {
        self.unit
            .meanings
            .iter()
            .filter(|(_, meaning)| meaning.declared.iter().any(|&it| self.has(it)))
            .map(|(&spot, _)| spot)
    }
}

pub fn occurrences(sightings: &[Sighting], name: &str) -> Vec<Occurrence> {
    let mut all = Vec::new();
    for (index, sighting) in sightings.iter().enumerate().filter(|(_, it)| !it.groups.is_empty()) {
        let unit = &*sighting.unit;
        let is_unchecked = |spot: &Spot| {
            let checks =
                |other: &Sighting| other.spot_like(unit, *spot).is_some_and(|it| other.unit.meanings.contains_key(&it));
            !unit.meanings.contains_key(spot) && !sightings.iter().any(checks)
        };
        let spelt = unit
            .files
            .iter()
            .enumerate()
            .flat_map(|(file, text)| text.spelling(name).map(move |word| Spot { file, word }));
        for spot in sighting.checked_spots().chain(spelt.filter(is_unchecked)) {
            let meaning = unit.meaning(spot);
            if meaning.declared.iter().any(|&it| sighting.has(it)) {
                let is_shared = meaning.builtin.is_some() || !meaning.declared.iter().all(|&it| sighting.has(it));
                all.push(Occurrence { sighting: index, spot, is_shared });
            }
        }
    }
    sort_by_key(&mut all, |it| (it.sighting, it.spot));
    all
}

fn in_order<T>(items: &mut Vec<T>, place: fn(&T) -> &Place) {
    sort_by_key(items, |item| (place(item).file.clone(), place(item).line, place(item).column));
    items.dedup_by(|one, other| place(one) == place(other));
}

impl<'a> Cursor<'a> {
    pub fn definition(&self) -> Vec<Place> {
        let Some(spot) = self.spot() else { return Vec::new() };
        let unit = self.unit;
        let mut places = Vec::new();
        for index in unit.meaning(spot).declared {
            let is_definition = |&it: &usize| {
                unit.declared[it].token.is_some_and(|name| unit.structure.extent(name, unit.kind(it)).body.is_some())
            };
            let is_settled = is_definition(&index) || unit.kind(index) == Kind::Macro;
            let defined = if is_settled { index } else { unit.group_of(index).find(is_definition).unwrap_or(index) };
            places.extend(unit.place_of_declaration(defined));
        }
        if places.is_empty() {
            places.extend(unit.file_named_at(spot).and_then(|file| unit.place(unit.files[file].span(0..0))));
        }
        in_order(&mut places, |place| place);
        places
    }

    pub fn references(&self) -> Vec<Reference> {
        let declared = self.spot().map(|spot| self.unit.meaning(spot).declared).unwrap_or_default();
        let Some(&first) = declared.first() else { return Vec::new() };
        let (sightings, mut references) = (self.sightings(&declared), Vec::new());
        for Occurrence { sighting, spot, is_shared } in
            occurrences(&sightings, &self.unit.declared[first].declaration.name)
        {
            let unit = &sightings[sighting].unit;
            let checked = unit.meanings.get(&spot);
            let is_declaration =
                checked.is_some_and(|it| it.declared.iter().any(|&it| unit.declared[it].spot == Some(spot)));
            let place = unit.place(unit.span_of(spot)).filter(|_| checked.is_some() || !is_shared);
            references.extend(place.map(|place| Reference { place, is_declaration }));
        }
        for sighting @ Sighting { unit, .. } in &sightings {
            let pasted = (0..unit.declared.len()).filter(|&it| sighting.has(it) && unit.declared[it].spot.is_none());
            references.extend(
                pasted.filter_map(|it| Some(Reference { place: unit.place_of_declaration(it)?, is_declaration: true })),
            );
            let unspelt = unit.unspelt.iter().filter(|&&(index, _)| sighting.has(index));
            references.extend(
                unspelt.filter_map(|&(_, span)| Some(Reference { place: unit.place(span)?, is_declaration: false })),
            );
        }
        in_order(&mut references, |reference| &reference.place);
        references
    }

    /// The thing with these declarations in each program. Two programs' things are one if a word of a file that both read
    /// means them. A program that cannot be read is left out.
    pub fn sightings(&self, declared: &[usize]) -> Vec<Sighting<'a>> {
        let (programs, unit) = (self.workspace.programs, self.unit.clone());
        let groups = declared.iter().map(|&it| unit.declared[it].group).collect();
        let mut all = vec![Sighting { program: &programs[0], unit, groups }];
        all.extend(programs[1..].iter().filter_map(|program| {
            Some(Sighting { program, unit: self.workspace.unit(program).ok()?, groups: FxHashSet::default() })
        }));
        let mut pending = vec![0];
        while let Some(index) = pending.pop().filter(|_| all.len() > 1) {
            let (unit, spots) = (all[index].unit.clone(), Vec::from_iter(all[index].checked_spots()));
            for (other, sighting) in all.iter_mut().enumerate().filter(|(other, _)| *other != index) {
                let meanings =
                    spots.iter().filter_map(|&spot| sighting.unit.meanings.get(&sighting.spot_like(&unit, spot)?));
                // A word with several meanings cannot tell which of them is this one.
                let groups =
                    meanings.map(|it| Vec::from_iter(it.declared.iter().map(|&it| sighting.unit.declared[it].group)));
                let groups: Vec<usize> = groups.filter(|all| all.iter().all(|&it| it == all[0])).flatten().collect();
                let known = sighting.groups.len();
                sighting.groups.extend(groups);
                pending.extend((sighting.groups.len() > known).then_some(other));
            }
        }
        all
    }
}

impl Unit {
    /// The header or module that an `#include` or an import names at `spot`.
    fn file_named_at(&self, spot: Spot) -> Option<usize> {
        let file = &self.files[spot.file];
        let ending = match (file.directive_of(spot.word), file.words[spot.word].directive) {
            (Some("include"), Some(hash)) => {
                let path: String = (hash + 2..file.directive_end(hash)).map(|word| file.at(word)).collect();
                path.trim_matches(['"', '<', '>']).replace('\\', "/").rsplit("./").next()?.to_owned()
            }
            _ => {
                return self.module_named(self.word(spot)).filter(|_| {
                    file.directive_of(spot.word) == Some("import")
                        || [file.before(spot.word, 1), file.at(spot.word + 1)].contains(&"::")
                });
            }
        };
        let line = self.place(self.span_of(spot)).map(|it| (it.file, it.line));
        let read_here =
            self.sources.files().iter().find(|it| self.place(it.included_from).map(|it| (it.file, it.line)) == line);
        let by_name = || self.files.iter().position(|it| it.name == ending || it.name.ends_with(&format!("/{ending}")));
        read_here.and_then(|source| self.file_named(&source.name)).or_else(by_name)
    }

    /// The module of WGSL whose path ends with `name`.
    pub fn module_named(&self, name: &str) -> Option<usize> {
        let is_module = |file: &crate::words::File| match file.spelling("define_import_path").next() {
            Some(directive) => {
                file.words[directive].directive.is_some_and(|hash| file.at(file.directive_end(hash) - 1) == name)
            }
            None => file.name.rsplit('/').next().and_then(|it| it.split('.').next()) == Some(name),
        };
        self.files.iter().position(is_module).filter(|_| self.language == clscope::compiler::Language::Wgsl)
    }

    pub fn symbols(&self, file: usize) -> Vec<Symbol> {
        let mut symbols: Vec<_> = (0..self.declared.len()).filter_map(|index| self.symbol(index, file)).collect();
        let (start, end) =
            (|place: &Place| (place.line, place.column), |place: &Place| (place.end_line, place.end_column));
        sort_by_key(&mut symbols, |it| (start(&it.extent), std::cmp::Reverse(end(&it.extent)), start(&it.place)));
        symbols.dedup_by(|one, other| (&one.name, &one.place) == (&other.name, &other.place));
        // The last is the innermost symbol that may still get children.
        let (mut open, mut done) = (Vec::<Symbol>::new(), Vec::new());
        for symbol in symbols.into_iter().map(Some).chain([None]) {
            let holds = |outer: &Symbol| {
                let can_hold = matches!(outer.kind, Kind::Struct | Kind::Enumeration | Kind::Namespace | Kind::Type);
                can_hold
                    && symbol
                        .as_ref()
                        .is_some_and(|it| end(&it.extent) <= end(&outer.extent) && it.extent != outer.extent)
            };
            while let Some(mut closed) = open.pop_if(|last| !holds(last)) {
                sort_by_key(&mut closed.children, |child| start(&child.place));
                open.last_mut().map_or(&mut done, |outer| &mut outer.children).push(closed);
            }
            open.extend(symbol);
        }
        sort_by_key(&mut done, |symbol| start(&symbol.place));
        done
    }

    fn symbol(&self, index: usize, file: usize) -> Option<Symbol> {
        let (declared, kind) = (&self.declared[index], self.kind(index));
        let name = self.sources.origin(declared.declaration.span);
        (declared.declaration.reach != Reach::Local && self.offset_of(name)?.0 == file).then_some(())?;
        let (first, last) = match (declared.token, declared.spot) {
            (Some(token), _) => {
                let extent = self.structure.extent(token, kind);
                let is_typedefs_tag = self.is_tag(index) && self.structure.at(extent.first) == "typedef";
                let is_only_announced = extent.body.is_none()
                    && is_function(kind)
                    && self.group_of(index).count() > 1
                    && declared.declaration.reach == Reach::Global;
                (!is_typedefs_tag && (!is_only_announced || self.is_last_in_file(index))).then_some(())?;
                [extent.first, extent.last].map(|at| self.sources.origin(self.structure.tokens[at].span)).into()
            }
            (None, spot) => {
                let Spot { word, .. } = spot.filter(|_| kind == Kind::Macro)?;
                [word - 2, self.files[file].directive_end(word - 2) - 1]
                    .map(|word| self.span_of(Spot { file, word }))
                    .into()
            }
        };
        let is_here =
            |span| self.sources.file_at(span).map(|it| it.base) == self.sources.file_at(name.start).map(|it| it.base);
        let start = if is_here(first.start) { first.start.min(name.start) } else { name.start };
        let end = if is_here(last.start) { last.end.max(name.end) } else { name.end };
        let extent = self.place(clscope::compiler::source::Span { start, end, expansion: 0 })?;
        let detail = self.summary(index).lines().next().unwrap_or_default().to_owned();
        Some(Symbol {
            name: declared.declaration.name.clone(),
            kind,
            detail,
            place: self.place(name)?,
            extent,
            children: Vec::new(),
        })
    }

    /// A file lists a function once, where it has a prototype too.
    fn is_last_in_file(&self, index: usize) -> bool {
        let file = |it: usize| self.declared[it].spot.map(|spot| spot.file);
        self.group_of(index)
            .all(|other| file(other) != file(index) || self.declared[other].token <= self.declared[index].token)
    }

    pub fn overview(&self) -> Overview {
        let files = self.files.iter().filter(|file| file.is_editable()).map(|file| file.name.clone()).collect();
        let diagnostics = self.device_errors.iter().map(|error| error.locate(&self.sources)).collect();
        Overview { language: self.language, files, diagnostics }
    }
}
