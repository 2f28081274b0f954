//! What the debugger's caller gives and gets, as plain data.

use clscope::compiler::Language;
use clscope::compiler::diagnostic::Place;
use serde::{Deserialize, Serialize, Serializer};

/// Declares types that cross to JavaScript, with their names there.
macro_rules! plain {
    ($($(#[doc = $doc:literal])* $serde:ident as $public:literal $(#[$more:meta])* $kind:ident $name:ident $body:tt)*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq, $serde)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = $public))]
        #[serde(rename_all = "camelCase")]
        $(#[$more])*
        pub $kind $name $body
    )*};
}

plain! {
    /// Where a debug session has stopped, and why.
    Serialize as "DebugState" struct State {
        pub reason: Reason,
        /// The statement that the work-item is about to execute. Null once it has ended its last dispatch.
        pub position: Option<Place>,
        /// The access of a finding or a store, or what failed.
        pub focus: Option<Place>,
        /// The text of a finding, of a fault, or of the error in a breakpoint's condition.
        pub message: Option<String>,
        /// The index of the breakpoint that stopped the move.
        pub breakpoint: Option<usize>,
        /// The chosen work-item's global id. This and the four that follow are as long as the launch has dimensions.
        pub work_item: Vec<u64>,
        pub local_id: Vec<u64>,
        pub group_id: Vec<u64>,
        pub local_size: Vec<u64>,
        pub group_count: Vec<u64>,
        /// The work-item's index in its group, with the first dimension fastest.
        pub lane: u16,
        pub sub_group_size: u32,
        /// False if the work-item waits elsewhere or has returned. `position` is then its last statement.
        pub is_active: bool,
        pub kernel: String,
        pub language: Language,
        /// Which of the launch's steps and repeats this is, from 0.
        pub dispatch: usize,
        pub dispatch_count: usize,
        /// The innermost call is first.
        pub stack: Vec<Frame>,
        pub can_go_back: bool,
        /// What `goTo` takes to come back here.
        pub moment: Moment,
    }

    /// Why a debug session has stopped.
    Serialize as "DebugReason" #[derive(Copy)] enum Reason {
        Entry, Step, Breakpoint, Line, Barrier, Finding, Store, Selected, Paused, Ended, Fault,
    }

    /// A call of one of the user's functions, and the statement that it has reached.
    Serialize as "DebugFrame" struct Frame {
        pub function: String,
        pub position: Place,
    }

    /// A point in the execution of a launch. It holds in any session on the same launch and device.
    Serialize as "DebugMoment" #[derive(Deserialize)] struct Moment {
        pub dispatch: usize,
        pub work_item: Vec<u64>,
        /// The steps that the work-item's group has taken.
        pub time: u64,
    }

    /// Dispatches in a row of one kernel over one range: a step of the launch, with its repeats.
    Serialize as "DebugDispatch" struct DispatchRun {
        pub kernel: String,
        pub global: Vec<u64>,
        pub local: Vec<u64>,
        pub offset: Vec<u64>,
        pub repeat: usize,
        /// The index of the first of them.
        pub first: usize,
    }

    /// A breakpoint, or with `log`, a log point.
    Deserialize as "Breakpoint"
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    struct Breakpoint {
        pub line: u32,
        /// The default is the main file.
        pub file: Option<String>,
        /// An expression that must be true.
        pub condition: Option<String>,
        /// Prints this in place of stopping: a text with expressions in braces, or else a list of expressions.
        pub log: Option<String>,
        /// Stops for any work-item of this group or a later one, and chooses it. By default only the chosen one counts.
        pub any_work_item: Option<bool>,
    }

    /// Where a breakpoint has been put.
    Serialize as "BreakpointStatus" struct BreakpointStatus {
        pub file: String,
        /// If its own line has no statement, that of the next one in the function. Null if there is none.
        pub line: Option<u32>,
        /// Why it does nothing.
        pub error: Option<String>,
    }

    /// The lines of a file on which a statement begins.
    Serialize as "BreakableLines" struct FileLines {
        pub file: String,
        pub lines: Vec<u32>,
    }

    /// What a log point has printed for one work-item.
    Serialize as "LogLine" struct LogLine {
        pub file: String,
        pub line: u32,
        pub dispatch: usize,
        pub work_item: Vec<u64>,
        pub text: String,
    }

    /// Whose variables to read.
    Deserialize as "DebugWhere" #[derive(Default)] #[cfg_attr(feature = "typescript", ts(optional_fields))] struct Where {
        /// One of the same group. The default is the chosen one.
        pub work_item: Option<Vec<u64>>,
        /// An index into the stack. The default is 0, the innermost call.
        pub frame: Option<usize>,
    }

    /// A part of a long list.
    Deserialize as "DebugRange"
    #[derive(Copy, Default)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    struct Slice {
        pub start: Option<u64>,
        pub count: Option<u64>,
    }

    /// Variables of one kind.
    Serialize as "DebugScope" struct Scope {
        #[cfg_attr(feature = "typescript", ts(type = r#""Locals" | "Parameters" | "Shared" | "Globals" | "Constants""#))]
        pub name: &'static str,
        pub variables: Vec<Variable>,
    }

    /// A variable, a part of one, or the value of an expression.
    Serialize as "DebugVariable" struct Variable {
        pub name: String,
        /// As the language spells it.
        #[serde(rename = "type")]
        pub type_name: String,
        /// The value, cut short if it is long. `unset` stands for what has not been written.
        pub text: String,
        /// Null for a value that is in no memory.
        pub space: Option<Space>,
        /// How many elements, fields or components `children` gives.
        pub child_count: u64,
        /// An expression that names it.
        pub path: String,
    }

    /// An address space.
    Serialize as "DebugSpace" #[derive(Copy)] enum Space { Private, Local, Global, Constant }

    /// The expression that ends at a place in the source.
    Serialize as "DebugHover" struct Hover {
        pub expression: String,
        pub position: Place,
        /// The call in which to evaluate it.
        pub frame: usize,
    }

    /// One expression in each lane of the group.
    Serialize as "GroupValues" struct GroupValues {
        #[serde(rename = "type")]
        pub type_name: String,
        /// Null where the lane has no such value.
        pub texts: Vec<Option<String>>,
        /// Null unless the value is one number.
        pub numbers: Vec<Option<f64>>,
    }

    /// Which lanes of the group take part in the current statement, and what keeps the others away.
    Serialize as "GroupLanes" struct GroupLanes {
        pub lanes: Vec<LaneReport>,
        pub branches: Vec<BranchReport>,
    }

    /// One lane of the group.
    Serialize as "DebugLane" struct LaneReport {
        pub work_item: Vec<u64>,
        pub status: LaneStatus,
        /// Its latest statement.
        pub position: Option<Place>,
        /// The index of the branch that parted it from the active lanes.
        pub branch: Option<usize>,
    }

    /// A `waiting` lane is a CUDA thread at a barrier or a `_sync` function, or one whose turn has yet to come after one.
    Serialize as "DebugLaneStatus" #[derive(Copy)] enum LaneStatus { Active, Parted, Waiting, Returned }

    /// A branch at which the group's lanes went different ways.
    Serialize as "DebugBranch" struct BranchReport {
        pub position: Place,
        /// The first line of its source.
        pub text: String,
        /// How many lanes it keeps away.
        pub lanes: usize,
    }

    /// A buffer, an image, or a variable outside private memory.
    Serialize as "MemoryDescription" struct MemoryDescription {
        pub name: String,
        #[cfg_attr(feature = "typescript", ts(type = r#""local" | "global" | "constant""#))]
        pub space: Space,
        /// That of an element.
        #[serde(rename = "type")]
        pub type_name: String,
        pub length: u64,
        /// The length of each axis, outermost first.
        pub shape: Vec<u64>,
    }

    /// Some elements of a memory, from `start` on.
    Serialize as "MemoryContents" struct MemoryContents {
        #[serde(flatten)]
        pub description: MemoryDescription,
        pub start: u64,
        pub texts: Vec<String>,
        /// Null unless the element is one number.
        pub numbers: Vec<Option<f64>>,
        /// The last write to any part of each element. Null if there has been none.
        pub writers: Vec<Option<WriterReport>>,
        /// If false, earlier groups ran unobserved, and a null writer may be one of them. `findWriters` finds out.
        pub writers_known: bool,
    }

    /// A write to memory.
    Serialize as "MemoryWriter" struct WriterReport {
        pub work_item: Vec<u64>,
        pub dispatch: usize,
        pub position: Place,
    }

    /// An element or a pixel.
    Deserialize as "ElementChoice"
    #[serde(deny_unknown_fields)]
    #[cfg_attr(feature = "typescript", ts(optional_fields))]
    struct ElementChoice {
        /// A key or an index of the result's `args`, a key of its `buffers`, or a name that `memories` gives.
        pub buffer: Key,
        /// An index into the result's `data`, or into the array that ends it. For the last store before now, and in what
        /// is no result, an element as `memory` counts them.
        pub index: Option<u64>,
        /// The fields and indices that lead to a part of the element.
        pub member: Option<Vec<Key>>,
        /// The coordinates in an image, in place of `index`.
        pub pixel: Option<Vec<u64>>,
    }

    /// A name or an index.
    Deserialize as "DebugKey" #[serde(untagged)] enum Key { Index(u64), Name(String) }
}

/// A value as JavaScript has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    /// It has not been written.
    Unset,
    Bool(bool),
    Number(f64),
    /// An integer that a `Number` cannot hold.
    Big(i128),
    Text(String),
    List(Vec<Plain>),
    Record(Vec<(String, Plain)>),
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Plain::Unset => serializer.serialize_none(),
            Plain::Bool(flag) => serializer.serialize_bool(*flag),
            Plain::Number(number) => serializer.serialize_f64(*number),
            Plain::Big(integer) => serializer.serialize_i128(*integer),
            Plain::Text(text) => serializer.serialize_str(text),
            Plain::List(items) => serializer.collect_seq(items),
            Plain::Record(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name, value))),
        }
    }
}
