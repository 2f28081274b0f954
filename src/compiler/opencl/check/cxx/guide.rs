//! Deduces the arguments of a class template from an initialiser, as in `std::pair p(1, 2.0)`.

use super::deduce::Deduction;
use super::fit::Allowed;
use super::list::takes_list;
use super::scope::Wanted;
use super::template::{TemplateKind, flattened, parameters_of};
use super::{Arg, Checked, Cxx, Declared, Entity, Operand, Overloads, TemplateId, Ty, error};
use crate::opencl::cxx::syntax::{CONSTRUCTOR, Declaration, Type, TypeKind};
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// The class template that `ty` names with no arguments.
    pub(super) fn bare_template(&mut self, ty: &'a Type<'a>) -> Option<TemplateId> {
        let TypeKind::Named(path) = &ty.kind else { return None };
        path.last.arguments.is_none().then_some(())?;
        match self.substituting(|cxx| cxx.find_path(path, Wanted::Anything)).ok()?.pop()? {
            Entity::Bound(Arg::Template(id)) => Some(id),
            _ => None,
        }
    }

    /// Tries a copy, then the deduction guides, and then each constructor in turn.
    pub(super) fn deduce_class(&mut self, id: TemplateId, operands: &[Operand<'a>], span: Span) -> Checked<Ty> {
        let (name, scope) = (self[id].name, self[id].scope);
        let (arguments, list) = match operands {
            [Operand::List(items, _)] => (items.iter().map(|(_, item)| item.clone()).collect(), Some(operands)),
            _ => (operands.to_vec(), None),
        };
        if let [Operand::Value(only)] = arguments[..]
            && self.as_class(only.ty).and_then(|class| self[class].template.as_ref()).is_some_and(|it| it.0 == id)
        {
            return Ok(only.ty.plain());
        }
        let TemplateKind::Class { declarations, .. } = &self[id].kind else {
            return Err(error(span, format!("the template '{}' needs arguments", name.text)));
        };
        let (parameters, mut constructors) = (self.template_parameters(id), Vec::new());
        let primary = declarations.iter().copied().find(|it| it.members.is_some());
        for member in primary.into_iter().flat_map(|class| class.members.iter().flatten()) {
            if let Declaration::Function(syntax) = member
                && syntax.path.last.name.text == CONSTRUCTOR
            {
                constructors.push(Declared { syntax, scope });
            }
        }
        let guides = self.known.guides.iter().copied().filter(|it| it.syntax.path.last.name.text == name.text);
        let guides = Overloads::new(name, guides.collect(), None);
        let with_list = constructors.iter().filter(|it| takes_list(it)).filter_map(|&it| Some((Some(it), list?)));
        let others = constructors.iter().map(|&it| (Some(it), &arguments[..]));
        for (constructor, given) in with_list.chain([(None, &arguments[..])]).chain(others) {
            let Some(constructor) = constructor else {
                match self.choose(&guides, given, Allowed::Implicit).ok().and_then(|it| self[it.id].result) {
                    Some(ty) => return Ok(ty),
                    None => continue,
                }
            };
            let mut deduction = Deduction::new(primary.map_or(parameters, |class| parameters_of(&class.template)));
            if super::overload::takes(&constructor.syntax.signature, given.len())
                && self.within(scope, |cxx| cxx.deduce_call(&mut deduction, constructor, given))
                && let Ok((_, all)) =
                    self.substituting(|cxx| cxx.bind_arguments(parameters, deduction.found, scope, span))
            {
                return self.apply_template(id, flattened(&all), span);
            }
        }
        Err(error(span, format!("cannot deduce the arguments of the template '{}'", name.text)))
    }
}
