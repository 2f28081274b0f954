//! What a word means where the compiler never saw it: under an `#if` that is false, in a macro that is not used, or in a
//! statement with an error. The answer follows from the scopes of the declarations that the compiler did see. Where
//! several could be meant, all are given.

use std::ops::RangeInclusive;

use clscope::compiler::Language;
use clscope::compiler::survey::{Kind, Reach};

use crate::macros::body_start;
use crate::reference;
use crate::unit::{Meaning, Spot, Unit};
use crate::words::File;

/// How many uses of a macro are looked at, for a name in its body.
const MAX_MACRO_USES: usize = 64;

/// Whether the word is one that the language fixes, as in `@builtin(position)` or `__attribute__((packed))`.
pub fn is_fixed_word(file: &File, word: usize) -> bool {
    let opener = || file.open_before(word).filter(|&open| file.at(open) == "(");
    matches!(file.before(word, 1), "@" | "enable" | "requires")
        || matches!(file.before(word, 1), "(" | ",")
            && opener().is_some_and(|open| {
                matches!(
                    [file.before(open, 2), file.before(open, 1)],
                    ["@", "builtin" | "interpolate" | "diagnostic"] | ["__attribute__", "("]
                )
            })
}

/// Whether the word seems to be declared in the braces of a struct.
fn is_in_struct(file: &File, word: usize) -> bool {
    let open = file.open_before(word).filter(|&open| file.at(open) == "{");
    open.is_some_and(|open| (1..=2).any(|distance| matches!(file.before(open, distance), "struct" | "union" | "class")))
}

fn could_be_swizzle(name: &str) -> bool {
    let is_of = |letters: &str| name.len() <= 4 && name.chars().all(|letter| letters.contains(letter));
    is_of("xyzw") || is_of("rgba") || matches!(name, "lo" | "hi" | "even" | "odd")
}

impl Unit {
    /// What the compiler says of a word, or else what can be inferred.
    pub fn meaning(&self, spot: Spot) -> Meaning {
        self.meanings.get(&spot).cloned().unwrap_or_else(|| self.infer(spot))
    }

    fn infer(&self, spot: Spot) -> Meaning {
        let (file, word, name) = (&self.files[spot.file], spot.word, self.word(spot));
        let directive = file.directive_of(word);
        let is_prose = match directive {
            Some("pragma") => file.words[word].directive.is_some_and(|hash| file.at(hash + 2) != "unroll"),
            Some("include" | "error" | "warning" | "define_import_path") => true,
            _ => file.words[word].directive == Some(word.wrapping_sub(1)),
        };
        let is_module =
            self.language == Language::Wgsl && (file.at(word + 1) == "::" || file.before(word, 1) == "import");
        if !file.is_name(word) || is_prose || is_module || (self.is_embedded && spot.file == 0) {
            return Meaning::default();
        }
        let is_condition = directive.is_some_and(|name| name.contains("if") || matches!(name, "undef" | "else"));
        let is_expanded = |&it: &usize| is_condition || file.at(word + 1) == "(" || !self.is_function_like(it);
        let macros: Vec<_> = self.named(name).filter(|&it| self.kind(it) == Kind::Macro).filter(is_expanded).collect();
        if !macros.is_empty() || is_condition || is_fixed_word(file, word) {
            return Meaning { declared: macros, builtin: None };
        }
        let with_reach = |is_wanted: fn(Reach) -> bool| {
            self.named(name).filter(|&it| is_wanted(self.declared[it].declaration.reach)).collect::<Vec<_>>()
        };
        let members = || with_reach(|reach| reach == Reach::Member);
        let declared = match file.before(word, 1) {
            "." if reference::find(self.language, file.before(word, 2)).is_some_and(|it| it.kind == Kind::Variable) => {
                Vec::new()
            }
            // In WGSL, `->` comes before a function's result.
            operator @ ("." | "->") if operator == "." || self.language != Language::Wgsl => {
                let builtin = (operator == "." && could_be_swizzle(name)).then(String::new);
                return Meaning { declared: members(), builtin };
            }
            "::" => with_reach(|reach| reach != Reach::Local),
            _ if !members().is_empty() && is_in_struct(file, word) && self.declares_member(file, word) => members(),
            _ => match self.in_scope(spot) {
                // A method's body names its class's members, wherever it stands.
                found if found.is_empty() && self.language == Language::Cuda && self.is_in_method(spot) => members(),
                found => found,
            },
        };
        Meaning { declared, builtin: None }
    }

    fn declares_member(&self, file: &File, word: usize) -> bool {
        matches!(file.at(word + 1), ":" | ";" | "," | "[" | "=" | "(")
            && (self.language != Language::Wgsl || file.at(word + 1) == ":")
    }

    fn gap_of(&self, spot: Spot) -> usize {
        self.gap_at(spot.file, self.files[spot.file].words[spot.word].bytes.start)
    }

    fn is_in_method(&self, spot: Spot) -> bool {
        self.is_within(Kind::Method, self.gap_of(spot))
    }

    /// Whether the body of a declaration of this kind holds `gap`.
    pub fn is_within(&self, kind: Kind, gap: usize) -> bool {
        let names = self.declared.iter().filter(|it| it.declaration.kind == kind).filter_map(|it| it.token);
        names.filter(|&name| name < gap).max().is_some_and(|name| gap <= self.structure.extent(name, kind).last)
    }

    /// For a name that stands alone. In a macro's body, that is whatever it would mean where the macro is named.
    fn in_scope(&self, spot: Spot) -> Vec<usize> {
        let file = &self.files[spot.file];
        let mut gaps = Vec::new();
        if let (Some("define"), Some(hash)) = (file.directive_of(spot.word), file.words[spot.word].directive)
            && file.is_name(hash + 2)
            && spot.word >= body_start(file, hash + 2)
        {
            for (index, other) in self.files.iter().enumerate() {
                let uses = other.spelling(file.at(hash + 2)).filter(|&word| other.words[word].directive.is_none());
                gaps.extend(uses.take(MAX_MACRO_USES).map(|word| self.gap_of(Spot { file: index, word })));
            }
        }
        if gaps.is_empty() {
            gaps.push(self.gap_of(spot));
        }
        gaps.into_iter().flat_map(|gap| self.look_up(spot, gap)).collect()
    }

    fn look_up(&self, spot: Spot, gap: usize) -> Vec<usize> {
        let file = &self.files[spot.file];
        let is_label = file.before(spot.word, 1) == "goto";
        let is_tag = matches!(file.before(spot.word, 1), "struct" | "union" | "enum");
        let fits = |&it: &usize| {
            (self.kind(it) == Kind::Label) == is_label
                && self.kind(it) != Kind::Macro
                && (self.language != Language::OpenCl || self.is_tag(it) == is_tag)
        };
        let (mut visible, mut later) = (Vec::new(), Vec::new());
        for index in self.named(self.word(spot)).filter(fits) {
            if let Some(block) = self.block_of(index).filter(|block| block.contains(&gap)) {
                let Some(token) = self.declared[index].token else { continue };
                let is_ahead = self.declared[index].declaration.reach == Reach::Local && token > gap;
                if is_ahead { &mut later } else { &mut visible }.push((*block.start(), index));
            }
        }
        let innermost = visible.iter().map(|&(start, _)| start).max().unwrap_or(0);
        // The word may be another condition's form of a declaration that is still to come.
        let mut found: Vec<_> =
            visible.into_iter().chain(later).filter(|&(start, _)| start >= innermost).map(|it| it.1).collect();
        // Each of WGSL's modules has its own names.
        let is_here = |&it: &usize| self.declared[it].spot.is_some_and(|own| own.file == spot.file);
        if self.language == Language::Wgsl && found.iter().any(is_here) {
            found.retain(is_here);
        }
        found
    }

    /// Whether it is a name that C only knows after `struct`, `union` or `enum`.
    pub fn is_tag(&self, index: usize) -> bool {
        let text = &self.declared[index].declaration.text;
        self.language == Language::OpenCl
            && matches!(self.kind(index), Kind::Struct | Kind::Enumeration)
            && !text.starts_with("typedef")
    }

    /// The gaps between tokens where a declaration's name can stand alone, whether before or after it.
    pub fn block_of(&self, index: usize) -> Option<RangeInclusive<usize>> {
        let declared = &self.declared[index];
        match declared.declaration.reach {
            Reach::Global => Some(0..=usize::MAX),
            Reach::Local => Some(self.structure.block(declared.token?, declared.declaration.kind)),
            Reach::Member if self.language == Language::Cuda => {
                Some(self.structure.inside(self.structure.parent(declared.token?)?))
            }
            Reach::Member => None,
        }
    }
}
