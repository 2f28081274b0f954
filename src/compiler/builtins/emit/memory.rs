//! Vector loads and stores, asynchronous copies, address-space queries, block accesses and images.

use smallvec::smallvec;

use super::Call;
use crate::builtins::Element;
use crate::ir::WorkItemQuery::{LocalLinearId, MaxSubGroupSize, SubGroupLocalId};
use crate::ir::*;

impl Call<'_, '_> {
    pub(super) fn memory(&mut self) -> Values {
        match self.name {
            "prefetch" => Values::new(),
            "get_fence" => {
                let is_local = self.points_into(AddressSpace::Local);
                let global_fence = self.builder.constant(Type::I32, CLK_GLOBAL_MEM_FENCE);
                smallvec![self.select(is_local, CLK_LOCAL_MEM_FENCE, global_fence)]
            }
            name if name.starts_with("to_") => {
                let ty = self.result_type();
                let is_inside = self.points_into(ty.address_space().unwrap_or(AddressSpace::Generic));
                let named = self.builder.convert(Conversion::AddressSpace, self.scalar(0), ty);
                let null = self.builder.constant(ty, 0);
                smallvec![self.select(is_inside, named, null)]
            }
            name if name.starts_with("async") => smallvec![self.async_copy()],
            name if name.starts_with("vload") => {
                let lanes = self.signature.result.lanes.into();
                let (address, ty, access) = self.vector_address(lanes);
                let loaded = self.builder.load(address, ty, lanes, access);
                loaded
                    .into_iter()
                    .map(|x| self.builder.convert(Conversion::FloatResize, x, self.result_type()))
                    .collect()
            }
            _vstore => {
                let lanes = self.arguments[0];
                let (address, ty, access) = self.vector_address(lanes.len());
                let lanes: Values = lanes.iter().map(|&x| self.resize_float(x, ty)).collect();
                self.builder.store(address, &lanes, access);
                Values::new()
            }
        }
    }

    fn points_into(&mut self, space: AddressSpace) -> Value {
        self.builder.emit(Op::PointsInto(space), &[self.scalar(0)], &[Type::Bool])[0]
    }

    fn pointee_type(&self, argument: usize) -> Type {
        self.signature.parameters[argument].element.ir_type().expect("the pointer is to numbers")
    }

    /// The address that the offset and the pointer of `vloadn` or `vstoren` give, and the type of one lane there.
    fn vector_address(&mut self, lanes: usize) -> (Value, Type, MemoryAccess) {
        let pointer = self.arguments.len() - 1;
        let ty = self.pointee_type(pointer);
        let is_aligned = self.name.contains("a_half");
        let access = Self::aligned(ty, if is_aligned { lanes } else { 1 });
        let stride = if is_aligned { access.align } else { access.align * lanes as u32 };
        (self.builder.offset(self.scalar(pointer), self.scalar(pointer - 1), stride), ty, access)
    }

    /// The copy is not asynchronous: each work-item copies its share of the elements straight away, and
    /// `wait_group_events` is a barrier.
    fn async_copy(&mut self) -> Value {
        let (ty, lanes) = (self.pointee_type(0), usize::from(self.signature.parameters[0].lanes).next_power_of_two());
        let (access, size_type) = (Self::aligned(ty, lanes), self.builder.size_type);
        let event = self.start_copy();
        let first = self.builder.work_item(LocalLinearId, 0, size_type);
        let group_size = self.group_size(size_type);

        let (label, index) = (self.builder.function.new_label(), self.builder.function.new_value(size_type));
        self.builder.begin_block();
        let is_inside = self.ult(index, self.scalar(2));
        let is_done = self.not(is_inside);
        self.builder.if_then(is_done, |builder| builder.exit(Jump::Break(label), &[]));
        let [destination, source] = [self.scalar(0), self.scalar(1)].map(|pointer| {
            let is_strided = self.name.contains("strided") && self.ty(pointer) == Type::Pointer(AddressSpace::Global);
            let element = if is_strided { self.mul(index, self.scalar(3)) } else { index };
            self.builder.offset(pointer, element, access.align)
        });
        let values = self.builder.load(source, ty, lanes, access);
        self.builder.store(destination, &values, access);
        let next = self.add(index, group_size);
        let mut body = self.builder.end_block(Jump::Continue(label), &[next]);
        body.parameters.push(index);
        self.builder.region(Op::Loop { label, unroll: UnrollHint::None }, &[first], vec![body], &[]);
        self.builder.remark(Remark::CopyEnd, &[]);
        event
    }

    fn start_copy(&mut self) -> Value {
        let (one, last) = (self.builder.constant(self.builder.size_type, 1), self.arguments.len() - 1);
        let stride = if self.name.contains("strided") { self.scalar(3) } else { one };
        let operands = [self.scalar(0), self.scalar(1), self.scalar(2), stride, self.scalar(last)];
        self.builder.remarked(Remark::CopyStart { lanes: self.signature.parameters[0].lanes }, &operands, Type::I32)
    }

    /// Intel's block reads and writes: lane `i` of each work-item is in row `i` of a block as wide as the sub-group.
    pub(super) fn block_access(&mut self) -> Values {
        let stored = self.name.contains("write").then(|| self.arguments[self.arguments.len() - 1]);
        let ty = stored.map_or_else(|| self.result_type(), |lanes| self.ty(lanes[0]));
        let (access, id) = (Self::aligned(ty, 1), self.query(SubGroupLocalId));
        let place = self.arguments[..self.arguments.len() - usize::from(stored.is_some())].concat();
        self.builder.remark(Remark::WholeSubGroup, &[]);
        self.builder.remark(Remark::Agreed(Scope::SubGroup, Agreement::BlockAddress), &place);
        let mut loaded = Values::new();
        for row in 0..stored.map_or(self.signature.result.lanes.into(), <[Value]>::len) {
            let (address, is_inside) = if self.signature.parameters[0].pointer.is_some() {
                let size = self.query(MaxSubGroupSize);
                let start = self.mul(size, row as u64);
                let index = self.add(start, id);
                (self.builder.offset(self.scalar(0), index, access.align), None)
            } else {
                let (address, is_inside) = self.image_block_address(id, row as u64, access.align.into());
                (address, Some(is_inside))
            };
            match (stored, is_inside) {
                (None, _) => loaded.extend(self.builder.load(address, ty, 1, access)),
                (Some(lanes), None) => self.builder.store(address, &[lanes[row]], access),
                (Some(lanes), Some(is_inside)) => {
                    self.builder.if_then(is_inside, |builder| builder.store(address, &[lanes[row]], access));
                }
            }
        }
        loaded
    }

    /// The address of the nearest place within the image, and whether that is the place asked for. A block's x
    /// coordinate counts bytes.
    fn image_block_address(&mut self, id: Value, row: u64, bytes: u64) -> (Value, Value) {
        use ImageProperty::*;
        let [width, height, pixel, pitch] = [Width, Height, PixelBytes, RowPitch].map(|which| self.property(which));
        let (column, row_bytes) = (self.mul(id, bytes), self.mul(width, pixel));
        let wanted = [self.add(self.arguments[1][0], column), self.add(self.arguments[1][1], row)];
        let last = [self.sub(row_bytes, bytes), self.sub(height, 1)];
        let [x, y] = [0, 1].map(|axis| {
            let lowered = self.builder.binary(BinaryOp::SMin, wanted[axis], last[axis]);
            self.builder.binary_constant(BinaryOp::SMax, lowered, 0)
        });
        let (same_x, same_y, row_start) = (self.eq(x, wanted[0]), self.eq(y, wanted[1]), self.mul(y, pitch));
        let offset = self.add(row_start, x);
        (self.builder.offset(self.scalar(0), offset, 1), self.and(same_x, same_y))
    }

    fn property(&mut self, property: ImageProperty) -> Value {
        self.builder.emit(Op::ImageProperty(property), &[self.scalar(0)], &[Type::I32])[0]
    }

    /// Tells the checker the image's bounds, if the access has no sampler. Such an access is undefined outside the
    /// image.
    fn bound_coordinates(&mut self) {
        use ImageProperty::*;
        let parameters = &self.signature.parameters;
        let (Element::Image(kind, _), Element::Int) = (parameters[0].element, parameters[1].element) else { return };
        for (axis, property) in (0..kind.dimensions()).zip([Width, Height, Depth]) {
            let size = self.property(property);
            self.builder.bound(Bounded::Image(axis), self.arguments[1][usize::from(axis)], size);
        }
    }

    pub(super) fn image(&mut self) -> Values {
        use ImageProperty::*;
        let Some((_, query)) = self.name.split_once("image_") else {
            self.bound_coordinates();
            return self.library_call(self.signature.clone(), &self.arguments.concat());
        };
        let lanes = usize::from(self.signature.result.lanes);
        let properties: &[ImageProperty] = match query {
            "width" => &[Width],
            "height" => &[Height],
            "depth" => &[Depth],
            "dim" => &[Width, Height, Depth][..lanes.min(3)],
            "array_size" => &[ArraySize],
            "levels" => &[Levels],
            "row_pitch" => &[RowPitch],
            "slice_pitch" => &[SlicePitch],
            "pixel_bytes" => &[PixelBytes],
            "channel_order" => &[ChannelOrder],
            _ => &[ChannelType],
        };
        let mut values: Values = properties.iter().map(|&property| self.property(property)).collect();
        values.resize(lanes, self.builder.constant(Type::I32, 0));
        values.into_iter().map(|value| self.builder.resize(value, self.result_type(), false)).collect()
    }
}
