//! Writes the linked declarations as one text. A declaration keeps its name unless that would change what some name means;
//! then it gets its file's name in front, as `noise_hash` for the `hash` of `noise.wesl`.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::folder_of;
use super::modules::{Graph, ItemId, Target, Used};
use super::outline::Kind;
use super::words::is_word;
use crate::diagnostic::Diagnostic;
use crate::rewrite::Rewrite;
use clscope_base::sort::sort_by_key;

/// A declaration that has another name in the linked text.
#[derive(Debug)]
pub struct Renamed {
    pub linked: String,
    /// What messages call it, such as `noise::hash`.
    pub shown: String,
}

pub struct Assembly<'a> {
    graph: &'a Graph,
    new_names: FxHashMap<ItemId, String>,
    pub renamed: Vec<Renamed>,
}

impl<'a> Assembly<'a> {
    pub fn new(graph: &'a Graph, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut assembly = Self { graph, new_names: FxHashMap::default(), renamed: Vec::new() };
        let hidden = assembly.hidden_by_locals();
        let mut taken: FxHashSet<String> = graph.free_names.clone();
        for used in &graph.used {
            taken.extend(used.locals.iter().cloned().chain([assembly.own_name(used.id).to_owned()]));
        }
        // The host's names are served first, then the shader's own.
        let mut ids: Vec<ItemId> = graph.used.iter().map(|used| used.id).collect();
        ids.retain(|&id| !graph.item(id).1.name.is_empty());
        sort_by_key(&mut ids, |&id| (graph.item(id).1.kind != Kind::Exported, id));
        let mut owners = FxHashMap::default();
        for id in ids {
            let ((module, item), name) = (graph.item(id), assembly.own_name(id));
            if item.kind == Kind::Replacement {
                assembly.rename(id, &mut taken);
                continue;
            }
            let owner = *owners.entry(name).or_insert(id);
            let is_twice_in_module = owner.0 == id.0 && owner != id;
            let clashes = owner != id || hidden.contains(&id) || graph.free_names.contains(name);
            match item.kind {
                _ if !clashes || is_twice_in_module => {}
                Kind::Exported if owner != id => {
                    let (other, first) = graph.item(owner);
                    let message = format!("two modules declare '{name}', and the host knows each by that name");
                    let error = Diagnostic::error(module.words.span(item.name.clone()), message);
                    diagnostics.push(error.with_note(other.words.span(first.name.clone()), "the other is here"));
                }
                _ => assembly.rename(id, &mut taken),
            }
        }
        assembly
    }

    fn own_name(&self, id: ItemId) -> &'a str {
        let (module, item) = self.graph.item(id);
        module.words.before(item.name.end)
    }

    /// The items that a function reaches by a path or an alias, while it has a variable of their own name.
    fn hidden_by_locals(&self) -> FxHashSet<ItemId> {
        let mut hidden = FxHashSet::default();
        for Used { id, references, locals } in &self.graph.used {
            for (range, target) in references {
                let Target::Item(target) = *target else { continue };
                let name = self.own_name(target);
                let is_bare = range.len() == 1 && self.graph.modules[id.0].words.at(range.start) == name;
                hidden.extend((!is_bare && locals.contains(name)).then_some(target));
            }
        }
        hidden
    }

    fn rename(&mut self, id: ItemId, taken: &mut FxHashSet<String>) {
        let (path, name) = (&self.graph.modules[id.0].place.path, self.own_name(id));
        let stem = path[folder_of(path).len()..].split('.').next().unwrap_or_default();
        let prefix = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let prefix = Some(prefix.trim_start_matches(|c: char| !c.is_ascii_alphabetic())).filter(|it| !it.is_empty());
        let mut linked = format!("{}_{name}", prefix.unwrap_or("module"));
        if taken.contains(&linked) {
            linked += &format!("_{}_{}", id.0, id.1);
        }
        while !taken.insert(linked.clone()) {
            linked.push('_');
        }
        let shown = if id.0 == 0 { name.to_owned() } else { format!("{stem}::{name}") };
        self.renamed.push(Renamed { linked: linked.clone(), shown });
        self.new_names.insert(id, linked);
    }

    /// The name by which `user` calls `id`. Within an `override fn`, the function is the one that it replaces.
    fn linked_name(&self, id: ItemId, user: ItemId) -> &str {
        let chain = self.graph.replacements.get(&id).map_or(&[][..], Vec::as_slice);
        let next = chain.iter().position(|&replacement| replacement == user).map_or(0, |at| at + 1);
        self.declared_name(chain.get(next).copied().unwrap_or(id))
    }

    fn declared_name(&self, id: ItemId) -> &str {
        self.new_names.get(&id).map_or(self.own_name(id), String::as_str)
    }

    /// What changes in an item, as ranges of bytes in order.
    fn edits<'s>(&'s self, used: &'s Used) -> Vec<(Range<usize>, &'s str)> {
        let (module, item) = self.graph.item(used.id);
        let mut edits: Vec<(Range<usize>, &str)> = Vec::new();
        edits.extend((item.kind == Kind::Import).then(|| (item.range.clone(), "")));
        edits.extend(item.modifier.map(|at| (at..at + 1, "")));
        edits.extend((!item.name.is_empty()).then(|| (item.name.clone(), self.declared_name(used.id))));
        edits.extend(used.references.iter().map(|(range, target)| match target {
            Target::Item(id) => (range.clone(), self.linked_name(*id, used.id)),
            Target::Value(value) => (range.clone(), value.as_str()),
        }));
        edits.iter_mut().for_each(|(range, _)| *range = module.words.bytes(range.clone()));
        edits.retain(|(bytes, text)| module.words.text[bytes.clone()] != **text);
        sort_by_key(&mut edits, |(bytes, _)| bytes.start);
        edits
    }

    /// `None` if it would be the shader's own text.
    pub fn text(&self) -> Option<Rewrite> {
        let mut used: Vec<&Used> = self.graph.used.iter().collect();
        sort_by_key(&mut used, |used| used.id);
        let (own, imported) = used.split_at(used.partition_point(|used| used.id.0 == 0));
        let kind = |used: &Used| self.graph.item(used.id).1.kind;
        let edits = |items: &[&'a Used]| items.iter().flat_map(|used| self.edits(used)).collect::<Vec<_>>();
        let (head, body) =
            own.split_at(own.iter().take_while(|it| matches!(kind(it), Kind::Import | Kind::Directive)).count());
        let (head_edits, body_edits) = (edits(head), edits(body));
        if imported.is_empty() && head_edits.is_empty() && body_edits.is_empty() {
            return None;
        }

        // Directives come first. The shader comes last, so that an unfinished declaration at its end is reported there.
        let (mut text, shader) = (Rewrite::default(), &self.graph.modules[0].words);
        let split = head.last().map_or(0, |last| shader.end(self.graph.item(last.id).1.range.end - 1));
        text.copy_edited(shader, 0..split, &head_edits);
        let directives = imported.iter().filter(|used| kind(used) == Kind::Directive);
        for used in
            directives.chain(imported.iter().filter(|used| !matches!(kind(used), Kind::Directive | Kind::Import)))
        {
            let (module, item) = self.graph.item(used.id);
            let span = module.words.span(item.range.clone());
            text.replace("\n", span);
            text.copy_edited(&module.words, module.words.bytes(item.range.clone()), &self.edits(used));
            text.replace("\n", span);
        }
        text.copy_edited(shader, split..shader.text.len(), &body_edits);
        Some(text)
    }
}

/// `message`, with the user's names in place of those that linking made.
pub fn with_own_names(message: &str, renamed: &[Renamed]) -> String {
    let restore = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let own = renamed.iter().find(|it| it.linked == word).map_or(word, |it| &it.shown);
        [own, &piece[word.len()..]].concat()
    };
    message.split_inclusive(|c| !is_word(c)).map(restore).collect()
}
