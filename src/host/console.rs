//! Standard output and standard error.

use serde::Serialize;

use crate::limits::MAX_OUTPUT_BYTES;
use crate::stop::{Attempt, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Stdout,
    Stderr,
}

#[derive(Default)]
pub struct Console {
    /// By [`Output`].
    written: [Vec<u8>; 2],
    /// What [`Console::take_news`] has not given yet, in the order written.
    news: Vec<(Output, std::ops::Range<usize>)>,
}

impl Console {
    pub fn write(&mut self, output: Output, bytes: &[u8]) -> Attempt<()> {
        if self.written[0].len() + self.written[1].len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(Stop::limit(format!(
                "the program prints too much: the limit is {} MiB",
                MAX_OUTPUT_BYTES >> 20
            )));
        }
        let all = &mut self.written[output as usize];
        let start = all.len();
        all.extend_from_slice(bytes);
        match self.news.last_mut() {
            Some((last, range)) if *last == output => range.end = all.len(),
            _ => self.news.push((output, start..all.len())),
        }
        Ok(())
    }

    pub fn take_news(&mut self) -> impl Iterator<Item = (Output, &[u8])> {
        self.news.drain(..).map(|(output, range)| (output, &self.written[output as usize][range]))
    }

    pub fn text(&self, output: Output) -> String {
        String::from_utf8_lossy(&self.written[output as usize]).into_owned()
    }
}
