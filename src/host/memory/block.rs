//! A block: one allocation or variable, and what is known of its bytes.

use std::ops::Range;
use std::rc::Rc;

use clscope::compiler::source::Span;

use crate::mistakes::Notes;

/// An index into the table of blocks. For most blocks it is also the upper half of their addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// No block has had this number.
    #[default]
    Unused,
    /// A global variable, a literal, the stack or the arguments.
    Static,
    /// A local variable. Only a check gives it a block of its own.
    Local,
    Malloc,
    New,
    NewArray,
    Device,
    Managed,
    Pinned,
}

impl Kind {
    /// Whether the host and kernels can both use its addresses.
    pub fn is_shared(self) -> bool {
        matches!(self, Kind::Managed | Kind::Pinned)
    }

    pub fn is_heap(self) -> bool {
        matches!(self, Kind::Malloc | Kind::New | Kind::NewArray)
    }

    pub fn is_cudas(self) -> bool {
        self.is_shared() || self == Kind::Device
    }

    /// What makes such a block, and what frees it.
    pub fn calls(self) -> Option<[&'static str; 2]> {
        Some(match self {
            Kind::Malloc => ["malloc", "free"],
            Kind::New => ["new", "delete"],
            Kind::NewArray => ["new[]", "delete[]"],
            Kind::Device => ["cudaMalloc", "cudaFree"],
            Kind::Managed => ["cudaMallocManaged", "cudaFree"],
            Kind::Pinned => ["cudaMallocHost", "cudaFreeHost"],
            Kind::Unused | Kind::Static | Kind::Local => return None,
        })
    }
}

#[derive(Default)]
pub struct Block {
    pub kind: Kind,
    pub address: u64,
    pub size: u64,
    /// The variable, or the pointer that the allocation was stored in.
    pub name: Option<Rc<str>>,
    pub made_at: Span,
    pub freed_at: Option<Span>,
    pub guard: Option<Box<Guard>>,
}

impl Block {
    /// For a message, such as "`d_x`" or "a block from `malloc`".
    pub fn title(&self) -> String {
        match (&self.name, self.kind.calls()) {
            (Some(name), _) => format!("`{name}`"),
            (None, Some([maker, _])) => format!("a block from `{maker}`"),
            (None, None) => "a variable".to_owned(),
        }
    }

    /// Where it was made and freed.
    pub fn history(&self) -> Notes {
        let (begins, ends) = match self.kind.calls() {
            Some(_) => ("is allocated", "is freed"),
            None => ("is declared", "goes out of scope"),
        };
        let note = |span, verb| (span, format!("{} {verb} here", self.title()));
        self.freed_at.map(|span| note(span, ends)).into_iter().chain([note(self.made_at, begins)]).collect()
    }

    /// The offsets of `length` bytes at `address`, if they are all inside.
    pub fn range(&self, address: u64, length: u64) -> Option<Range<usize>> {
        let start = address.checked_sub(self.address)?;
        let end = start.checked_add(length).filter(|&end| end <= self.size)?;
        Some(start as usize..end as usize)
    }
}

/// Holds a block's bytes while each access to them must be looked at.
#[derive(Default)]
pub struct Guard {
    pub bytes: Vec<u8>,
    pub unwritten: Unwritten,
    pub hazards: Vec<Hazard>,
    /// Whether kernels may have changed the device's copy since `bytes` were current.
    pub is_stale: bool,
}

impl Guard {
    pub fn is_needed(&self) -> bool {
        self.is_stale || self.unwritten.count > 0 || !self.hazards.is_empty()
    }
}

/// Which bytes of a block have never been given a value.
#[derive(Default)]
pub struct Unwritten {
    /// 0 for a written byte, as in the simulator. It may be empty if all are written.
    marks: Vec<u8>,
    count: usize,
}

fn count_marked(marks: &[u8]) -> usize {
    marks.iter().filter(|&&mark| mark != 0).count()
}

impl Unwritten {
    pub fn all(size: usize) -> Self {
        Self { marks: vec![u8::MAX; size], count: size }
    }

    pub fn from_marks(marks: Vec<u8>) -> Self {
        Self { count: count_marked(&marks), marks }
    }

    /// `None` if all of these bytes are written.
    pub fn within(&self, range: Range<usize>) -> Option<&[u8]> {
        self.marks.get(range).filter(|marks| marks.iter().any(|&mark| mark != 0))
    }

    pub fn clear(&mut self, range: Range<usize>) {
        if let Some(marks) = self.marks.get_mut(range) {
            self.count -= count_marked(marks);
            marks.fill(0);
        }
    }

    /// Marks bytes that have just been written, in a block of `size` bytes, as copies of unwritten ones.
    pub fn set(&mut self, start: usize, marks: &[u8], size: usize) {
        self.marks.resize(size, 0);
        self.marks[start..][..marks.len()].copy_from_slice(marks);
        self.count += count_marked(marks);
    }
}

/// A command's place in its stream. The host knows that the command has finished once it has waited for that place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub stream: usize,
    pub sequence: u64,
}

/// Bytes that a kernel or an asynchronous copy uses, and that the host has not waited for.
pub struct Hazard {
    pub range: Range<usize>,
    pub ticket: Ticket,
    /// If the command only reads the bytes, so may the host.
    pub writes: bool,
    /// Such as "a kernel".
    pub command: &'static str,
    pub span: Span,
}
