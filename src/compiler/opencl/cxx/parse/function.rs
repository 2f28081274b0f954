//! The bodies of functions, and lambdas.

use std::rc::Rc;

use super::names::{Context, VALUE};
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

impl<'a> Parser<'a> {
    /// What follows a function's declarator.
    #[inline(never)]
    pub(super) fn function(
        &mut self,
        path: Path<'a>,
        mut templates: Vec<Vec<TemplateParameter<'a>>>,
        mut specifiers: Specifiers<'a>,
        signature: Rc<Signature<'a>>,
    ) -> Parsed<Box<Function<'a>>> {
        let classes = path.qualifiers.iter().filter(|segment| segment.arguments.is_some()).count();
        let template = if templates.len() > classes { templates.pop() } else { None };
        let suffix = if path.last.name.text == LITERAL { self.suffix } else { "" };
        let body = if self.eat("=") {
            match self.advance().text {
                "default" => Body::Defaulted,
                "delete" => Body::Deleted,
                _ => {
                    specifiers.set(Flag::Pure);
                    Body::Absent
                }
            }
        } else if self.at("{") || self.at(":") || self.at("try") {
            self.first_error = None;
            Body::Defined(self.definition(&signature)?)
        } else {
            Body::Absent
        };
        Ok(Function { path, class_template: templates.pop(), template, specifiers, signature, body, suffix }.into())
    }

    fn definition(&mut self, signature: &Signature<'a>) -> Parsed<Definition<'a>> {
        self.in_scope(|parser| {
            signature.parameters.iter().for_each(|parameter| parser.names.declare(parameter.name.text, VALUE, false));
            let start = parser.position;
            let initializer = |parser: &mut Self| {
                Ok((parser.path(Context::Declaration)?, Initializer::Direct(parser.constructor_arguments()?)))
            };
            let initializers = if parser.eat(":") { parser.separated("{", initializer)? } else { Vec::new() };
            let statements = if parser.at("try") { vec![parser.try_block()?] } else { parser.block()? };
            let (tokens, first_error) = (parser.tokens_from(start), parser.first_error.clone());
            Ok(Definition { initializers, statements, tokens, first_error })
        })
    }

    #[inline(never)]
    pub(super) fn lambda(&mut self) -> Parsed<ExprKind<'a>> {
        let (name, mut default_is_reference) = (self.name_here("()"), None);
        let capture = |parser: &mut Self| {
            let is_reference = parser.eat("&");
            if parser.eat("=") || is_reference && !parser.is_name(0) {
                default_is_reference = Some(is_reference);
                return Ok(None);
            }
            if parser.at("this") || parser.at("*") {
                let (is_reference, name) = (!parser.eat("*"), parser.name_here("this"));
                return parser.expect("this").map(|()| Some(Capture { name, is_reference, value: None }));
            }
            let name = parser.name()?;
            parser.eat("...");
            parser.names.declare(name.text, VALUE, false);
            Ok(Some(Capture { name, is_reference, value: parser.eat("=").then(|| parser.assignment()).transpose()? }))
        };
        let captures = self.between("[", "]", |parser| parser.separated("]", capture))?.into_iter().flatten().collect();
        let mut template = if self.at("<") { self.template_parameters()? } else { Vec::new() };
        let mut specifiers = Specifiers::default();
        let mut result = self.after_parameters(&mut specifiers)?;
        let mut parameters = Vec::new();
        if self.at("(") {
            let (signature, has_result) = self.signature(&mut specifiers)?;
            (parameters, result) = (signature.parameters, has_result.then_some(signature.result));
        }
        for parameter in parameters.iter_mut().filter(|parameter| parameter.ty.has_auto()) {
            let text =
                AUTO_NAMES.get(template.len()).ok_or_else(|| self.unsupported("a lambda with so many 'auto'"))?;
            // A pack is found by a word of its pattern.
            let is_pack = parameter.pack.is_some();
            let name = Name { text: if is_pack { "auto" } else { text }, ..parameter.name };
            parameter.ty = with_auto_named(&parameter.ty, name);
            template.push(TemplateParameter { name, ty: None, default: None, is_pack });
        }
        let result = result.unwrap_or_else(|| Type::new(TypeKind::Auto, name.span));
        let qualifiers = if specifiers.has(Flag::Mutable) { 0 } else { CONST };
        let signature = Rc::new(Signature { result, parameters, is_variadic: false, qualifiers, needs_rvalue: None });
        specifiers.set(Flag::Constexpr);
        let (body, template) =
            (Body::Defined(self.definition(&signature)?), Some(template).filter(|it| !it.is_empty()));
        let function = Function { template, ..Function::new(Path::plain(name), specifiers, signature, body) };
        Ok(ExprKind::Lambda(Lambda { default_is_reference, captures, function }.into()))
    }
}

/// The template parameters that the `auto`s of a generic lambda stand for.
const AUTO_NAMES: [&str; 8] = ["auto:1", "auto:2", "auto:3", "auto:4", "auto:5", "auto:6", "auto:7", "auto:8"];

fn with_auto_named<'a>(ty: &Type<'a>, name: Name<'a>) -> Rc<Type<'a>> {
    let kind = match &ty.kind {
        TypeKind::Pointer(to) => TypeKind::Pointer(with_auto_named(to, name)),
        TypeKind::Reference { to, is_rvalue } => {
            TypeKind::Reference { to: with_auto_named(to, name), is_rvalue: *is_rvalue }
        }
        _ => TypeKind::Named(Path::plain(name)),
    };
    Rc::new(Type { kind, ..*ty })
}
