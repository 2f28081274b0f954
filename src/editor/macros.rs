//! Adds macros to a unit: every `#define` with its parameters, under any condition, and each use that was expanded.
//!
//! All the definitions of one name are one thing, since conditions and `#undef` choose among them.

use clscope::compiler::survey::{Declaration, Kind, Reach};
use rustc_hash::FxHashMap;

use crate::unit::{Spot, Unit};
use crate::words::File;

/// The index of the first word of the body, given that of the macro's name.
pub fn body_start(file: &File, name: usize) -> usize {
    let end = file.directive_end(name - 2);
    let has_parameters = file.at(name + 1) == "(" && file.words[name].bytes.end == file.words[name + 1].bytes.start;
    if has_parameters { (name..end).find(|&at| file.at(at) == ")").map_or(end, |close| close + 1) } else { name + 1 }
}

impl Unit {
    pub fn add_macros(&mut self) {
        let mut by_name = FxHashMap::<String, usize>::default();
        for file in 0..self.files.len() {
            let text = &self.files[file];
            let is_name =
                |&word: &usize| text.is_name(word) && text.words[word].directive == Some(word.wrapping_sub(2));
            for word in text.spelling("define").map(|at| at + 1).filter(is_name).collect::<Vec<_>>() {
                let spot = Spot { file, word };
                let index = self.declare_word(spot, Kind::Macro, Reach::Global);
                let first = *by_name.entry(self.word(spot).to_owned()).or_insert(index);
                self.join(first, index);
                self.add_parameters(spot);
            }
        }
        let mut expanded = vec![false; self.declared.len()];
        for (used, defined) in self.sources.macro_uses().collect::<rustc_hash::FxHashSet<_>>() {
            let Some(&index) = self.spot_of(defined).and_then(|spot| self.meanings.get(&spot)?.declared.first()) else {
                continue;
            };
            let name = &self.declared[index].declaration.name;
            by_name.get(name).inspect(|&&first| expanded[first] = true);
            match self.spot_of(used).filter(|&spot| self.word(spot) == name) {
                Some(spot) => self.add_meaning(spot, index),
                None => self.unspelt.push((index, used)),
            }
        }
        // Under one condition a name may be a macro, and under another a constant or a function.
        for (name, first) in by_name.into_iter().filter(|&(_, first)| !expanded[first]) {
            let globals = self.named(&name).filter(|&other| self.declared[other].declaration.reach == Reach::Global);
            globals.collect::<Vec<_>>().into_iter().for_each(|other| self.join(first, other));
        }
    }

    fn declare_word(&mut self, spot: Spot, kind: Kind, reach: Reach) -> usize {
        self.add(Declaration::new(self.word(spot), self.span_of(spot), kind, reach), Some(spot), None)
    }

    fn add_parameters(&mut self, Spot { file, word: name }: Spot) {
        let (body, end) = (body_start(&self.files[file], name), self.files[file].directive_end(name - 2));
        let mut parameters = FxHashMap::default();
        for spot in (name + 1..end).map(|word| Spot { file, word }) {
            if spot.word < body && self.files[file].is_name(spot.word) {
                parameters.insert(self.word(spot).to_owned(), self.declare_word(spot, Kind::Parameter, Reach::Local));
            } else if let Some(&parameter) = parameters.get(self.word(spot)) {
                self.add_meaning(spot, parameter);
            }
        }
    }

    /// Whether the macro at `index` takes arguments.
    pub fn is_function_like(&self, index: usize) -> bool {
        self.declared[index].spot.is_some_and(|spot| body_start(&self.files[spot.file], spot.word) > spot.word + 1)
    }
}
