//! Says what a kernel may assume of a launch's images and samplers.

use crate::{ArgumentValue, Dispatch};
use clscope_codegen::image_formats::Fact;
use clscope_compiler::ir::ImageProperty::*;

/// A smaller launch would not repay optimising the kernel again.
const MIN_WORK_ITEMS: u64 = 1 << 12;

/// Sizes are left out unless they are 1, so that launches on images of one kind share their code.
pub fn facts_of(dispatch: &Dispatch) -> Vec<Fact> {
    let (mut facts, mut parameter) = (Vec::new(), 0);
    if dispatch.check.is_some() || dispatch.range.global.into_iter().fold(1, u64::saturating_mul) < MIN_WORK_ITEMS {
        return facts;
    }
    for (argument, value) in dispatch.declaration().arguments.iter().zip(&dispatch.arguments) {
        match value {
            &ArgumentValue::Sampler(value) => facts.push(Fact { parameter, property: None, value }),
            ArgumentValue::Image(_, image) => {
                for property in [ChannelOrder, ChannelType, PixelBytes, Depth, ArraySize, Levels] {
                    let (value, is_size) = (image.property(property), matches!(property, Depth | ArraySize | Levels));
                    facts.extend((value == 1 || !is_size).then_some(Fact {
                        parameter,
                        property: Some(property),
                        value,
                    }));
                }
            }
            _ => {}
        }
        parameter += argument.kind.parameter_count();
    }
    facts
}
