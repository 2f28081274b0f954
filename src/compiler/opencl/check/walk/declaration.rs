//! Declarations, function definitions and initialisers.

use super::specifier::Specifiers;
use super::{Checked, Walker};
use crate::opencl::check::{Attribute, Declaration, Designator, Init, Item, List};
use crate::opencl::syntax::{Kind, Name, Node, StorageClass};
use crate::opencl::tree::Statement;

impl<'a> Walker<'_, 'a> {
    /// A declaration or a function definition. `attributes` are those that came before it.
    #[inline(never)]
    pub(super) fn declaration(&mut self, node: &Node, attributes: Vec<Attribute>, out: &mut Vec<Statement>) -> Checked {
        let parts = self.parts(node);
        let specifiers = self.specifiers(&parts[0], attributes)?;
        if node.kind == Kind::FunctionDefinition {
            let declaration = self.declarator(&parts[1], &specifiers)?.declaration;
            return self.function_definition(declaration, &parts[2]);
        }
        for part in &parts[1..] {
            if part.kind == Kind::PrintfPrototype {
                self.parts(part).iter().try_for_each(|attributes| self.attributes(attributes, &mut Vec::new()))?;
                self.finish(part)?;
            } else {
                self.declare(part, &specifiers, out)?;
            }
        }
        self.finish(node)
    }

    /// Declares the name of one declarator, which may have an initialiser.
    fn declare(&mut self, node: &Node, specifiers: &Specifiers, out: &mut Vec<Statement>) -> Checked {
        let has_initializer = node.kind == Kind::InitDeclarator;
        let declarator = if has_initializer { &self.parts(node)[0] } else { node };
        let declaration = self.declarator(declarator, specifiers)?.declaration;
        let name = declared_name(&declaration);
        if declaration.class == Some(StorageClass::Typedef) {
            self.check.declare_typedef(name, &declaration);
        } else if declaration.parameters.is_some() {
            self.check.declare_function(name, declaration, false);
        } else {
            let variable = self.check.declare_variable(name, &declaration, has_initializer);
            let init = if has_initializer { Some(self.initializer_at(node, 1)?) } else { None };
            out.extend(self.check.define_variable(variable, init));
        }
        Ok(())
    }

    fn function_definition(&mut self, declaration: Declaration<'a>, body: &Node) -> Checked {
        let function = self.check.declare_function(declared_name(&declaration), declaration, true);
        self.check.begin_function(function);
        let mut statements = Vec::new();
        let result = self.block(body, &mut statements);
        self.check.end_function(statements, self.tree.last_span(body));
        result
    }

    #[inline(never)]
    pub(super) fn static_assertion(&mut self, node: &Node) -> Checked {
        let arguments = self.part(node, 0)?;
        let condition = self.part(arguments, 0)?;
        let value = self.integer_constant(condition, "an assertion")?;
        let text = self.parts(arguments).get(1).map(|string| self.string_bytes(string)).unwrap_or_default();
        self.finish(arguments)?;
        if value == Some(0) {
            let separator = if text.is_empty() { "" } else { ": " };
            let message = format!("static assertion failed{separator}{}", String::from_utf8_lossy(&text));
            self.check.error(self.first_span(node), message);
        }
        self.finish(node)
    }

    /// The initialiser that is a child of `parent`.
    pub(super) fn initializer_at(&mut self, parent: &Node, index: usize) -> Checked<Init> {
        let node = self.part(parent, index)?;
        if node.kind != Kind::InitializerList {
            return self.expression(node).map(Init::Value);
        }
        let mut items = Vec::with_capacity(self.parts(node).len());
        for (index, item) in self.parts(node).iter().enumerate() {
            let designators = if item.kind == Kind::Designated { self.designators(item)? } else { Vec::new() };
            let (parent, index) = if item.kind == Kind::Designated { (item, designators.len()) } else { (node, index) };
            items.push(Item { designators: designators.into(), init: self.initializer_at(parent, index)? });
        }
        self.finish(node).map(|()| Init::List(Box::new(List { items, span: self.span(node) })))
    }

    #[inline(never)]
    fn designators(&mut self, designated: &Node) -> Checked<Vec<Designator>> {
        let mut designators = Vec::new();
        for node in self.parts(designated) {
            designators.push(match node.kind {
                Kind::MemberDesignator => Designator::Field(self.part(node, 0).map(|name| self.name(name))?),
                Kind::ArrayDesignator => {
                    let (first, last) = self.constant_range(node, "an array designator")?.unwrap_or_default();
                    Designator::Elements { first, last, span: self.span(node) }
                }
                _ => break,
            });
        }
        Ok(designators)
    }
}

fn declared_name(declaration: &Declaration) -> Name {
    declaration.name.expect("the parser requires a name in a declaration")
}
