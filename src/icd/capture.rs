//! Writes a launch for each enqueued kernel into the folder that `CLSCOPE_CAPTURE` names.
//!
//! A failure here is told on standard error, and never reaches the application. No file is ever overwritten.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::call::say;
use clscope::cl::{Event, Invocation, Kernel, Queue, Result, Runtime, Snapshot, WorkSize};
use clscope::launch::{Capture, MAX_FILE_BYTES, MAX_MEMORY_BYTES};

const DEFAULT_BUDGET_BYTES: u64 = 1 << 30;
const MAX_LAUNCHES: u64 = 10_000;
/// A larger buffer gets a data file of its own, since a launch file is limited and is read whole.
const MAX_INLINE_BYTES: usize = 16 << 20;
/// The most that a data file may hold.
const MAX_BUFFER_BYTES: u64 = 256 << 20;
/// Of a kernel's or a parameter's name in a file's.
const MAX_NAME_LETTERS: usize = 64;

pub struct Recorder {
    /// Absolute, since the application may change its working folder.
    folder: PathBuf,
    /// The names of the kernels to capture. Empty for all.
    kernels: Vec<String>,
    bytes_left: u64,
    /// How many launches this process has captured.
    count: u64,
    /// The highest number that a file in the folder had at the start.
    earlier: u64,
    /// The kernels of which it has been said that they are left out.
    told: FxHashSet<String>,
}

impl Recorder {
    pub fn from_environment() -> Option<Self> {
        let folder = std::env::var_os("CLSCOPE_CAPTURE").filter(|folder| !folder.is_empty())?;
        let refuse = |error| say(format!("CLSCOPE_CAPTURE: {}: {error}; nothing is captured", folder.display()));
        Self::open(Path::new(&folder)).map_err(refuse).ok()
    }

    fn open(folder: &Path) -> io::Result<Self> {
        let bytes_left = match std::env::var("CLSCOPE_CAPTURE_BYTES") {
            Ok(text) => text.parse::<f64>().ok().filter(|bytes| *bytes >= 0.0).ok_or_else(|| {
                io::Error::other(format!("CLSCOPE_CAPTURE_BYTES is '{text}', which is no number of bytes such as 4e9"))
            })? as u64,
            Err(_) => DEFAULT_BUDGET_BYTES,
        };
        let kernels = std::env::var("CLSCOPE_CAPTURE_KERNELS").unwrap_or_default();
        let kernels = kernels.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        fs::create_dir_all(folder)?;
        let number_of = |entry: fs::DirEntry| entry.file_name().to_str()?.split_once('-')?.0.parse::<u32>().ok();
        let earlier = fs::read_dir(folder)?.flatten().filter_map(number_of).max().unwrap_or(0).into();
        Ok(Self { folder: folder.canonicalize()?, kernels, bytes_left, count: 0, earlier, told: FxHashSet::default() })
    }

    /// As [`Runtime::enqueue_launch`]. The launch is written once the kernel's turn has come.
    pub fn enqueue(
        &mut self,
        runtime: &mut Runtime,
        queue: Queue,
        kernel: Kernel,
        size: Option<WorkSize>,
        wait: &[Event],
    ) -> Result<Event> {
        let range = size.unwrap_or(WorkSize::TASK);
        let invocation = runtime.invocation(queue, kernel).filter(|_| !range.global.contains(&0));
        let (snapshot, bytes) = invocation.and_then(|invocation| self.plan(invocation, range)).unzip();
        let event = runtime.enqueue_launch(queue, kernel, size, snapshot, wait)?;
        self.count += u64::from(bytes.is_some());
        self.bytes_left -= bytes.unwrap_or(0);
        Ok(event)
    }

    /// The snapshot that writes the launch, and about how many bytes its files take.
    fn plan(&mut self, invocation: Invocation, size: WorkSize) -> Option<(Snapshot, u64)> {
        let texts = invocation
            .units
            .iter()
            .flat_map(|unit| unit.headers().values().map(String::len).chain([unit.input().source.len()]));
        let text_bytes = texts.sum::<usize>() as u64;
        let capture = Capture::new(invocation, size);
        let (name, ranges) = (capture.kernel().name.clone(), capture.ranges());
        if !(self.kernels.is_empty() || self.kernels.contains(&name)) {
            return None;
        }
        let sizes = ranges.iter().map(|range| range.size);
        // Base64 takes four bytes for three.
        let bytes = text_bytes + sizes.clone().sum::<u64>() / 3 * 4;
        let refusal = if sizes.clone().sum::<u64>() > MAX_MEMORY_BYTES || sizes.max() > Some(MAX_BUFFER_BYTES) {
            let [each, all] = [MAX_BUFFER_BYTES, MAX_MEMORY_BYTES].map(|bytes| bytes >> 20);
            format!("a launch holds {each} MiB in one buffer, and {all} MiB in all")
        } else if self.count == MAX_LAUNCHES {
            format!("the limit is {MAX_LAUNCHES} launches; choose some with CLSCOPE_CAPTURE_KERNELS")
        } else if bytes > self.bytes_left {
            format!("it needs {bytes} bytes, and CLSCOPE_CAPTURE_BYTES leaves {}", self.bytes_left)
        } else {
            let number = self.earlier + self.count + 1;
            let stem = format!("{number:05}-{}-{}", std::process::id(), file_safe(&name));
            let folder = self.folder.clone();
            let receive = move |contents: Result<Vec<Vec<u8>>>| {
                let contents = contents.map_err(|error| io::Error::other(error.message));
                if let Err(error) = contents.and_then(|contents| write(&capture, &contents, &folder, &stem)) {
                    say(format!("CLSCOPE_CAPTURE: {stem}.json is not written: {error}"));
                }
            };
            return Some((Snapshot { ranges, receive: Box::new(receive) }, bytes));
        };
        if self.told.insert(name.clone()) {
            say(format!("CLSCOPE_CAPTURE: a launch of {name} is left out, as later ones may be: {refusal}"));
        }
        None
    }
}

fn file_safe(name: &str) -> String {
    let letters = name.chars().take(MAX_NAME_LETTERS);
    letters.map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}

fn write(capture: &Capture, contents: &[Vec<u8>], folder: &Path, stem: &str) -> io::Result<()> {
    let mut failure = None;
    let json = capture.to_json(contents, &mut |name, bytes| {
        let store = || create(folder, &format!("{stem}-{}", file_safe(name)), "bin", bytes);
        (bytes.len() > MAX_INLINE_BYTES).then(store)?.map_err(|error| failure = Some(error)).ok()
    });
    if json.len() > MAX_FILE_BYTES {
        failure = Some(io::Error::other(format!("a launch file holds at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    failure.map_or_else(|| create(folder, stem, "json", json.as_bytes()).map(drop), Err)
}

/// Writes a new file, and gives its name. Processes in different containers can have the same id, and so the same stem.
fn create(folder: &Path, stem: &str, extension: &str, bytes: &[u8]) -> io::Result<String> {
    let mut name = format!("{stem}.{extension}");
    let mut copies = 1;
    let mut file = loop {
        match File::create_new(folder.join(&name)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => copies += 1,
            opened => break opened?,
        }
        name = format!("{stem}-{copies}.{extension}");
    };
    // Half a file is of no use, as when the disk is full.
    file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(folder.join(&name))))?;
    Ok(name)
}
