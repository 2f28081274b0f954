//! The bytes of a type that hold no value.

use std::ops::Range;

use super::{TypeId, TypeKind, Types};
use clscope_base::sort::sort_by_key;

/// The most types that one answer looks at. Unions within unions can name exponentially many.
const MAX_VISITS: usize = 1 << 16;

impl Types<'_> {
    /// In order. A union may hold any of its members, so a byte that is padding in one of them counts. All of a type
    /// that is too intricate counts.
    pub fn padding(&self, ty: TypeId) -> Vec<Range<u32>> {
        let (mut gaps, mut visits) = (Vec::new(), 0);
        self.find_padding(ty, 0, &mut gaps, &mut visits);
        if visits > MAX_VISITS {
            gaps.clear();
            gaps.push(0..self.size(ty));
        }
        gaps.retain(|gap| !gap.is_empty());
        sort_by_key(&mut gaps, |gap| gap.start);
        gaps
    }

    fn find_padding(&self, ty: TypeId, start: u32, gaps: &mut Vec<Range<u32>>, visits: &mut usize) {
        *visits += 1;
        let end = start + self.size(ty);
        match self.kind(ty) {
            _ if *visits > MAX_VISITS => {}
            TypeKind::Vector(_, 3) => gaps.push(end - self.size(ty) / 4..end),
            TypeKind::Array(element, Some(length)) => {
                let before = gaps.len();
                for index in 0..length {
                    self.find_padding(element, start + index * self.size(element), gaps, visits);
                    if gaps.len() == before || *visits > MAX_VISITS {
                        break;
                    }
                }
            }
            TypeKind::Record(id) => {
                let record = self.record(id);
                for (index, field) in record.fields.iter().enumerate() {
                    self.find_padding(field.ty.ty, start + field.offset, gaps, visits);
                    let next = record.fields.get(index + 1).filter(|_| !record.is_union);
                    let gap =
                        start + field.offset + self.size(field.ty.ty)..next.map_or(end, |next| start + next.offset);
                    gaps.extend((!gap.is_empty()).then_some(gap));
                }
            }
            _ => {}
        }
    }
}
