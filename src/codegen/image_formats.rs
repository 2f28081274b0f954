//! Specialises a kernel for the formats of a launch's images and for its samplers. The library's code for every other format
//! and mode then folds away, which is most of it.

use clscope_compiler::ir::*;
use clscope_compiler::kernel::{ArgumentKind, Kernel};

/// What is known of one of the kernel's parameters.
#[derive(PartialEq)]
pub struct Fact {
    pub parameter: usize,
    /// `None` for a sampler's own bits.
    pub property: Option<ImageProperty>,
    pub value: u32,
}

/// Whether each fact about an image holds for all of the kernel's images. The library's functions then know it before
/// they are inlined, which saves optimising the code for every format first.
pub(crate) fn hold_for_all_images(facts: &[Fact], kernel: &Kernel) -> bool {
    let images = kernel.arguments.iter().filter(|it| matches!(it.kind, ArgumentKind::Image { .. })).count();
    let alike = |fact: &Fact| facts.iter().filter(|it| (it.property, it.value) == (fact.property, fact.value)).count();
    facts.iter().all(|fact| fact.property.is_none() || alike(fact) == images)
}

/// Puts the facts in as constants, and asks the next optimisation to inline and unroll the library's code for images.
/// Unless they hold for all images, all that takes an image must have been inlined into the kernel.
pub(crate) fn bind_formats(module: &mut Module, facts: &[Fact]) {
    let (kernel, is_any_image) = (module.kernels[0].function, hold_for_all_images(facts, &module.kernels[0]));
    let parameters = module.function(kernel).body.parameters.clone();
    for (index, function) in module.functions.iter_mut().enumerate() {
        let (is_kernel, mut known) = (index == kernel.index(), vec![None; function.value_count()]);
        let is_for_images =
            function.span.is_none() && ["image_", "texture_"].iter().any(|prefix| function.name.starts_with(prefix));
        if is_for_images {
            function.inline = InlineHint::Always;
        }
        for fact in facts.iter().filter(|fact| is_kernel && fact.property.is_none()) {
            known[parameters[fact.parameter].index()] = Some(fact.value);
        }
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            for Instruction { op, operands, results, span, .. } in &mut block.instructions {
                match op {
                    &mut Op::ImageProperty(property) => {
                        let is_its =
                            |fact: &Fact| is_any_image || is_kernel && parameters[fact.parameter] == operands[0];
                        let fact = facts.iter().find(|fact| fact.property == Some(property) && is_its(fact));
                        known[results[0].index()] = fact.map(|fact| fact.value);
                    }
                    Op::Loop { unroll: hint @ UnrollHint::By(1), .. }
                        if is_for_images || is_kernel && span.is_none() =>
                    {
                        *hint = UnrollHint::Full
                    }
                    _ => {}
                }
            }
        });
        body.replace_uses(&mut |value| {
            known[value.index()].map_or(value, |it| function.constant(Type::I32, it.into()))
        });
        function.body = body;
    }
}
