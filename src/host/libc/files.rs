//! The program's files. They exist only in memory: those that it was given, and those that it writes.
//!
//! The functions are Linux's, with its flags, and a failure is a negated `errno`.

use std::collections::BTreeMap;

use crate::stop::Stop;

pub const STDOUT: u64 = 1;
pub const STDERR: u64 = 2;

/// How much the files that a program writes may hold together.
pub const MAX_WRITTEN_BYTES: u64 = 256 << 20;
/// How many files a program may create.
pub const MAX_CREATED_FILES: usize = 10_000;
/// Linux's usual limits.
const MAX_OPEN_FILES: usize = 1024;
const MAX_PATH_BYTES: usize = 4095;

const O_WRONLY: u64 = 0o1;
const O_RDWR: u64 = 0o2;
const O_CREAT: u64 = 0o100;
const O_EXCL: u64 = 0o200;
const O_TRUNC: u64 = 0o1000;
const O_APPEND: u64 = 0o2000;

pub const ENOENT: i64 = 2;
const EBADF: i64 = 9;
const EEXIST: i64 = 17;
const EINVAL: i64 = 22;
const EMFILE: i64 = 24;
const ENOSPC: i64 = 28;
const ENAMETOOLONG: i64 = 36;

struct File {
    bytes: Vec<u8>,
    is_written: bool,
}

struct Descriptor {
    file: usize,
    position: u64,
    flags: u64,
}

pub struct Files {
    /// Standard input comes first. A removed file stays, as it may still be open.
    files: Vec<File>,
    by_path: BTreeMap<String, usize>,
    descriptors: Vec<Option<Descriptor>>,
    created: usize,
    written_bytes: u64,
    has_input_ended: bool,
}

impl Files {
    pub fn new(given: BTreeMap<String, Vec<u8>>) -> Self {
        let by_path = given.keys().map(|path| normalize(path)).zip(1..).collect();
        let files = [Vec::new()].into_iter().chain(given.into_values()).map(|bytes| File { bytes, is_written: false });
        let descriptors = vec![Some(Descriptor { file: 0, position: 0, flags: 0 }), None, None];
        Self { files: files.collect(), by_path, descriptors, created: 0, written_bytes: 0, has_input_ended: false }
    }

    /// More of standard input, or `None` at its end.
    pub fn add_input(&mut self, bytes: Option<&[u8]>) {
        self.files[0].bytes.extend(bytes.unwrap_or_default());
        self.has_input_ended = bytes.is_none();
    }

    pub fn written(&self) -> BTreeMap<String, Vec<u8>> {
        let files = self.by_path.iter().map(|(path, &file)| (path, &self.files[file]));
        files.filter(|(_, file)| file.is_written).map(|(path, file)| (path.clone(), file.bytes.clone())).collect()
    }

    pub fn open(&mut self, path: &str, flags: u64) -> i64 {
        let path = normalize(path);
        let is_free = |at: &usize| self.descriptors.get(*at).is_none_or(Option::is_none);
        let Some(descriptor) = (STDERR as usize + 1..MAX_OPEN_FILES).find(is_free) else { return -EMFILE };
        let file = match self.by_path.get(&path) {
            Some(_) if flags & O_EXCL != 0 => return -EEXIST,
            Some(&file) => file,
            None if path.len() > MAX_PATH_BYTES => return -ENAMETOOLONG,
            None if flags & O_CREAT == 0 || path.is_empty() => return -ENOENT,
            None if self.created == MAX_CREATED_FILES => return -ENOSPC,
            None => {
                self.created += 1;
                self.by_path.insert(path, self.files.len());
                self.files.push(File { bytes: Vec::new(), is_written: true });
                self.files.len() - 1
            }
        };
        if flags & O_TRUNC != 0 {
            let old = std::mem::replace(&mut self.files[file], File { bytes: Vec::new(), is_written: true });
            self.written_bytes = self.written_bytes.saturating_sub(old.bytes.len() as u64);
        }
        self.descriptors.resize_with(self.descriptors.len().max(descriptor + 1), || None);
        self.descriptors[descriptor] = Some(Descriptor { file, position: 0, flags });
        descriptor as i64
    }

    pub fn close(&mut self, descriptor: u64) -> i64 {
        self.descriptors.get_mut(descriptor as usize).and_then(Option::take).map_or(-EBADF, |_| 0)
    }

    pub fn remove(&mut self, path: &str) -> i64 {
        self.by_path.remove(&normalize(path)).map_or(-ENOENT, |_| 0)
    }

    fn find(&mut self, descriptor: u64) -> Option<(&mut Descriptor, &mut File)> {
        let open = self.descriptors.get_mut(descriptor as usize)?.as_mut()?;
        let file = &mut self.files[open.file];
        Some((open, file))
    }

    /// `whence` is `SEEK_SET`, `SEEK_CUR` or `SEEK_END`.
    pub fn seek(&mut self, descriptor: u64, offset: i64, whence: u64) -> i64 {
        let Some((open, file)) = self.find(descriptor) else { return -EBADF };
        let origin = [0, open.position as i64, file.bytes.len() as i64].get(whence as usize).copied();
        let position = origin.and_then(|origin| origin.checked_add(offset)).filter(|&position| position >= 0);
        position.inspect(|&position| open.position = position as u64).unwrap_or(-EINVAL)
    }

    /// Hands up to `count` bytes to `deliver`, and passes them only if it succeeds.
    pub fn read(
        &mut self,
        descriptor: u64,
        count: u64,
        deliver: impl FnOnce(&[u8]) -> Result<(), Stop>,
    ) -> Result<i64, Stop> {
        let may_get_input = !self.has_input_ended && count > 0;
        let Some((open, file)) = self.find(descriptor).filter(|(open, _)| open.flags & O_WRONLY == 0) else {
            return Ok(-EBADF);
        };
        let rest = &file.bytes[open.position.min(file.bytes.len() as u64) as usize..];
        let bytes = &rest[..count.min(rest.len() as u64) as usize];
        if bytes.is_empty() && open.file == 0 && may_get_input {
            return Err(Stop::Input);
        }
        deliver(bytes)?;
        open.position += bytes.len() as u64;
        Ok(bytes.len() as i64)
    }

    pub fn write(&mut self, descriptor: u64, bytes: &[u8]) -> Result<i64, Stop> {
        let room = MAX_WRITTEN_BYTES - self.written_bytes;
        let Some((open, file)) = self.find(descriptor).filter(|(open, _)| open.flags & (O_WRONLY | O_RDWR) != 0) else {
            return Ok(-EBADF);
        };
        let start = if open.flags & O_APPEND == 0 { open.position } else { file.bytes.len() as u64 };
        let end = start + bytes.len() as u64;
        let growth = end.saturating_sub(file.bytes.len() as u64);
        if growth > room {
            return Err(Stop::limit(format!("the program writes more than {} MiB to files", MAX_WRITTEN_BYTES >> 20)));
        }
        file.bytes.resize(file.bytes.len() + growth as usize, 0);
        file.bytes[start as usize..end as usize].copy_from_slice(bytes);
        (file.is_written, open.position) = (true, end);
        self.written_bytes += growth;
        Ok(bytes.len() as i64)
    }
}

/// Makes `./data//in.txt` and `data/in.txt` one file. There are no folders, so a path is only a name.
fn normalize(path: &str) -> String {
    let parts: Vec<_> = path.split('/').filter(|&part| !part.is_empty() && part != ".").collect();
    if path.starts_with('/') { format!("/{}", parts.join("/")) } else { parts.join("/") }
}
