//! `cudaMemcpy`, `cudaMemset` and their kin, in up to three dimensions.
//!
//! Managed and pinned memory count as the host's here. Under a check, the marks of unwritten bytes go with the bytes.

use super::Call;
use super::commands::{Command, Work};
use super::error::{Code, Failure, Status};
use super::rows::Rows;
use super::streams::{Awaited, Engine};
use crate::limits::MAX_MEMORY_BYTES;
use crate::memory::{Access, BYTES_PER_STEP, BlockId, Hazard, Kind, Ticket};
use crate::mistakes::Notes;
use crate::record::{Activity, CopyDirection};
use crate::stop::Attempt;
use clscope::backend::FindingKind;
use clscope::cl::{self, Direction, Event};

/// In the order of `cudaMemcpyKind`. The value after these is `cudaMemcpyDefault`.
const DIRECTIONS: [CopyDirection; 4] = [
    CopyDirection::HostToHost,
    CopyDirection::HostToDevice,
    CopyDirection::DeviceToHost,
    CopyDirection::DeviceToDevice,
];

/// One end of a copy, once it is known to be sound.
#[derive(Clone, Copy)]
struct End {
    rows: Rows,
    block: Option<BlockId>,
    kind: Kind,
}

impl End {
    fn is_on_device(&self) -> bool {
        self.kind == Kind::Device
    }
}

/// A call that is being checked.
struct Request {
    activity: Activity,
    call: String,
}

impl Call<'_> {
    fn refuse(&mut self, request: &Request, code: Code, kind: FindingKind, problem: String, notes: Notes) -> Failure {
        let message = format!("`{}` {problem}", request.call);
        self.log_failure(request.activity, &request.call, code, &message);
        self.memory.mistakes.add(kind, || (message, notes));
        code.into()
    }

    /// `verb` is what the call does to these rows.
    fn end(&mut self, request: &Request, rows: Rows, verb: &str) -> Status<End> {
        let invalid =
            |call: &mut Self, kind, problem, notes| Err(call.refuse(request, Code::InvalidValue, kind, problem, notes));
        let do_rows_overlap = rows.shape[1..] != [1, 1] && rows.row_pitch < rows.shape[0];
        if do_rows_overlap || rows.span() < rows.packed_size() {
            let problem =
                format!("{verb} rows of {} bytes that overlap, as their pitch is {}", rows.shape[0], rows.row_pitch);
            return Err(self.refuse(request, Code::InvalidPitchValue, FindingKind::InvalidCopy, problem, Vec::new()));
        }
        let Some(id) = self.memory.find(rows.start) else {
            let place = if rows.start == 0 {
                "a null pointer".to_owned()
            } else {
                format!("{:#x}, where there is no memory", rows.start)
            };
            return invalid(self, FindingKind::InvalidPointer, format!("{verb} through {place}"), Vec::new());
        };
        let block = &self.memory[id];
        let (kind, title, size, history) = (block.kind, block.title(), block.size, block.history());
        if kind.is_cudas() && block.freed_at.is_some() {
            return invalid(self, FindingKind::UseAfterFree, format!("{verb} {title} after it is freed"), history);
        }
        if block.range(rows.start, rows.span()).is_none() {
            let from = match rows.start.wrapping_sub(block.address) as i64 {
                0 => String::new(),
                offset => format!(" from byte {offset}"),
            };
            let problem = format!("{verb} {} bytes{from} of {title}, which has {size}: check the size", rows.span());
            // The runtime knows only its own allocations. It overruns others as `memcpy` would.
            if kind.is_cudas() || rows.span() > MAX_MEMORY_BYTES {
                return invalid(self, FindingKind::OutOfBounds, problem, history);
            }
            self.memory.mistakes.add(FindingKind::OutOfBounds, || (format!("`{}` {problem}", request.call), history));
        }
        self.require_current(id)?;
        Ok(End { rows, block: Some(id).filter(|_| kind.is_cudas()), kind })
    }

    /// `shape` points to the three sizes, and then the address and two pitches of the target and of the source.
    fn ends(&mut self, shape: u64) -> Attempt<Option<[Rows; 2]>> {
        let [length, rows, slices, ends @ ..] = self.memory.words::<9>(shape)?;
        let shape = [length, rows, slices];
        let end = |at: usize| Rows { start: ends[at], shape, row_pitch: ends[at + 1], slice_pitch: ends[at + 2] };
        // No allocation has room for more, and a smaller count of rows cannot overflow.
        let limited = |rows: Rows| Rows {
            shape: [length, shape[1].min(MAX_MEMORY_BYTES), shape[2].min(MAX_MEMORY_BYTES)],
            ..rows
        };
        Ok((!shape.contains(&0)).then(|| [end(0), end(3)].map(limited)))
    }

    pub(super) fn copy(&mut self, name: u64, shape: u64, kind: u64, stream: u64, is_async: bool) -> Status {
        let (request, stream) =
            (Request { activity: Activity::Copy, call: self.name(name)? }, self.cuda.streams.stream(stream)?);
        if kind > DIRECTIONS.len() as u64 {
            let problem = "is given a direction that it cannot copy in".to_owned();
            return Err(self.refuse(
                &request,
                Code::InvalidMemcpyDirection,
                FindingKind::InvalidCopy,
                problem,
                Vec::new(),
            ));
        }
        let Some([to, from]) = self.ends(shape)? else { return Ok(()) };
        let (to, from) = (self.end(&request, to, "writes")?, self.end(&request, from, "reads")?);
        let direction = DIRECTIONS[2 * usize::from(from.is_on_device()) + usize::from(to.is_on_device())];
        self.check_direction(&request, kind as usize, direction, [to, from])?;

        let size = to.rows.packed_size();
        let mut command = self.start_copy(to, from)?;
        command.predicted =
            self.predict_copy(Some(direction), size, [to, from].iter().any(|end| end.kind == Kind::Pinned));
        let name = self.name_of([to, from].iter().find(|end| end.is_on_device()).unwrap_or(&to));
        command.entry = self.log(Activity::Copy, request.call, stream, |entry| {
            (entry.bytes, entry.direction, entry.name) = (Some(size), Some(direction), name);
        });
        let ticket = self.submit(command, stream);
        // CUDA's rules on which copies wait are under "API synchronization behavior" in its reference.
        let waits = match direction {
            CopyDirection::DeviceToDevice => false,
            _ => !is_async || !to.kind.is_cudas(),
        };
        self.cuda.awaits = waits.then_some(Awaited::Stream(stream));
        if !waits {
            self.guard_pinned(to, ticket, true);
            self.guard_pinned(from, ticket, false);
        }
        Ok(())
    }

    fn name_of(&self, end: &End) -> Option<String> {
        self.memory[end.block?].name.as_deref().map(str::to_owned)
    }

    fn check_direction(&mut self, request: &Request, kind: usize, real: CopyDirection, ends: [End; 2]) -> Status {
        let Some(&stated) = DIRECTIONS.get(kind) else { return Ok(()) };
        let said_on_device = [kind & 1 != 0, kind & 2 != 0];
        let is_wrong = |side: usize| !ends[side].kind.is_shared() && ends[side].is_on_device() != said_on_device[side];
        if !is_wrong(0) && !is_wrong(1) {
            return Ok(());
        }
        let problem = format!(
            "is given `cudaMemcpy{stated:?}`, but its pointers make it `cudaMemcpy{real:?}`: the target comes first, and then the source"
        );
        // The runtime refuses plain host memory where it expects the device's, and otherwise goes by the addresses.
        if (0..2).any(|side| said_on_device[side] && !ends[side].kind.is_cudas()) {
            return Err(self.refuse(request, Code::InvalidValue, FindingKind::InvalidCopy, problem, Vec::new()));
        }
        self.memory.mistakes.add(FindingKind::InvalidCopy, || (format!("`{}` {problem}", request.call), Vec::new()));
        Ok(())
    }

    fn guard_pinned(&mut self, end: End, ticket: Ticket, writes: bool) {
        if let Some(id) = end.block.filter(|_| end.kind == Kind::Pinned && end.rows.span() == end.rows.packed_size())
            && let Some(range) = self.memory[id].range(end.rows.start, end.rows.span())
        {
            let span = self.memory.mistakes.here;
            self.memory.add_hazard(id, Hazard { range, ticket, writes, command: "an asynchronous copy", span });
        }
    }

    /// The buffer of an end on the device, and its rows there.
    fn in_buffer(&mut self, end: End) -> Attempt<Option<(cl::Memory, Rows)>> {
        let Some(id) = end.block.filter(|_| end.is_on_device()) else { return Ok(None) };
        self.cuda.copying_steps += end.rows.packed_size() / BYTES_PER_STEP;
        Ok(Some((self.buffer(id)?, Rows { start: end.rows.start - self.memory[id].address, ..end.rows })))
    }

    fn start_copy(&mut self, to: End, from: End) -> Attempt<Command> {
        let (target, source) = (self.in_buffer(to)?, self.in_buffer(from)?);
        let (work, event) = match (target, source) {
            (None, None) => {
                let (bytes, marks) = self.read_host(from.rows)?;
                self.write_host(to.rows, &bytes, marks.as_deref())?;
                (Work::Done(None), None)
            }
            (Some((buffer, rows)), None) => {
                let (bytes, marks) = self.read_host(from.rows)?;
                (Work::Done(Some(Engine::ToDevice)), Some(self.upload(buffer, rows, bytes, marks)?))
            }
            (None, Some((buffer, rows))) => {
                let (event, bytes) = self.cuda.gpu.read(self.runtime, buffer, rows)?;
                self.cuda.needs_results = true;
                (Work::Download { bytes, marks: self.device_marks(buffer, rows), to: to.rows }, Some(event))
            }
            (Some(target), Some(source)) => {
                (Work::Done(Some(Engine::Compute)), Some(self.copy_on_device(target, source)?))
            }
        };
        Ok(Command::new(work, event))
    }

    fn upload(&mut self, buffer: cl::Memory, rows: Rows, bytes: Vec<u8>, marks: Option<Vec<u8>>) -> Attempt<Event> {
        self.set_device_marks(buffer, rows, marks);
        Ok(self.cuda.gpu.transfer(self.runtime, buffer, rows, Direction::Write, bytes.into())?)
    }

    fn copy_on_device(
        &mut self,
        (target, to): (cl::Memory, Rows),
        (mut source, mut from): (cl::Memory, Rows),
    ) -> Attempt<Event> {
        let (marks, queue) = (self.device_marks(source, from), self.cuda.gpu.queue);
        self.set_device_marks(target, to, marks);
        // The object model refuses a copy that overlaps itself.
        let between =
            (source == target).then(|| self.runtime.create_buffer(self.cuda.gpu.context, 0, from.packed_size(), None));
        if let Some(between) = between.clone().transpose()? {
            let packed = Rows::packed(0, from.shape);
            let event = self.runtime.enqueue_copy_buffer(queue, source, between, from.extent_with(packed), &[])?;
            self.submit_own(Work::Done(None), event);
            (source, from) = (between, packed);
        }
        let event = self.runtime.enqueue_copy_buffer(queue, source, target, from.extent_with(to), &[]);
        between.into_iter().flatten().for_each(|between| self.runtime.release_all(between.0));
        Ok(event?)
    }

    /// The rows packed, and their marks if any byte is unwritten.
    fn read_host(&mut self, rows: Rows) -> Attempt<(Vec<u8>, Option<Vec<u8>>)> {
        let (mut bytes, mut marks) = (Vec::new(), Vec::new());
        self.memory.ignores_hazards = true;
        let outcome = rows.each().try_for_each(|row| {
            if let Some(unwritten) = self.memory.unwritten(row.start, rows.shape[0]) {
                marks.resize(bytes.len(), 0);
                marks.extend(unwritten);
            }
            self.memory.view(row.start, rows.shape[0], Access::Move).map(|row| bytes.extend_from_slice(row))
        });
        self.memory.ignores_hazards = false;
        let marks = (!marks.is_empty()).then(|| {
            marks.resize(bytes.len(), 0);
            marks
        });
        outcome.map(|()| (bytes, marks))
    }

    pub(super) fn write_host(&mut self, rows: Rows, bytes: &[u8], marks: Option<&[u8]>) -> Attempt<()> {
        let length = rows.shape[0] as usize;
        self.memory.ignores_hazards = true;
        let outcome = rows.each().zip((0..).step_by(length)).try_for_each(|(row, at)| {
            self.memory.write(row.start, &bytes[at..][..length])?;
            self.memory.set_unwritten(row.start, marks.map(|marks| &marks[at..][..length]));
            Ok(())
        });
        self.memory.ignores_hazards = false;
        outcome
    }

    fn device_marks(&mut self, buffer: cl::Memory, rows: Rows) -> Option<Vec<u8>> {
        let all = self.runtime.unwritten_marks(buffer).ok().filter(|marks| !marks.is_empty())?;
        let marks: Vec<u8> = rows.each().flat_map(|row| &all[row.start as usize..row.end as usize]).copied().collect();
        marks.iter().any(|&mark| mark != 0).then_some(marks)
    }

    fn set_device_marks(&mut self, buffer: cl::Memory, rows: Rows, marks: Option<Vec<u8>>) {
        let Some(all) = self.runtime.unwritten_marks(buffer).ok().filter(|marks| !marks.is_empty()) else { return };
        let length = rows.shape[0] as usize;
        for (row, at) in rows.each().zip((0..).step_by(length)) {
            let row = &mut all[row.start as usize..][..length];
            match &marks {
                Some(marks) => row.copy_from_slice(&marks[at..][..length]),
                None => row.fill(0),
            }
        }
    }

    pub(super) fn set(&mut self, name: u64, shape: u64, byte: u8, stream: u64) -> Status {
        let (request, stream) =
            (Request { activity: Activity::Set, call: self.name(name)? }, self.cuda.streams.stream(stream)?);
        let Some([rows, _]) = self.ends(shape)? else { return Ok(()) };
        let (to, size) = (self.end(&request, rows, "writes")?, rows.packed_size());
        if !to.kind.is_cudas() {
            let problem = "is given host memory: use `memset` for that".to_owned();
            return Err(self.refuse(&request, Code::InvalidValue, FindingKind::InvalidPointer, problem, Vec::new()));
        }
        let event = match self.in_buffer(to)? {
            Some((buffer, rows)) if rows.span() == size => {
                self.set_device_marks(buffer, rows, None);
                Some(self.runtime.enqueue_fill_buffer(self.cuda.gpu.queue, buffer, &[byte], rows.start, size, &[])?)
            }
            Some((buffer, rows)) => Some(self.upload(buffer, rows, vec![byte; size as usize], None)?),
            None => self.write_host(rows, &vec![byte; size as usize], None).map(|()| None)?,
        };
        let mut command = Command::new(Work::Done(Some(Engine::Compute)), event);
        command.predicted = self.predict_copy(None, size, false);
        let name = self.name_of(&to);
        command.entry =
            self.log(Activity::Set, request.call, stream, |entry| (entry.bytes, entry.name) = (Some(size), name));
        self.submit(command, stream);
        Ok(())
    }
}
