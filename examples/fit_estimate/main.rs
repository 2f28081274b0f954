//! Fits the register estimate to the corpus, and measures it on projects that the fit has not seen.
//!
//! Run it with `node scripts/run.js fit-estimate`. It rewrites `calibration.json` and the tables of `docs/accuracy.md`.
//! With `--list TARGET`, a row's name in those tables, it writes nothing, and prints each kernel's count beside its
//! estimate.

mod answers;
mod corpus;
mod fit;
mod score;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use clscope::device::Profile;

use self::corpus::{Program, Sample};
use self::score::Outcome;

/// One compiler for one device.
pub struct Target {
    pub name: &'static str,
    pub device: &'static str,
    /// Files in tests/fixtures/corpus.
    pub answers: &'static [&'static str],
}

const CLANG: &[&str] = &["clang", "clang-other-targets", "clang-extra", "clang-tuned"];
const NVCC: &[&str] = &["nvcc", "nvcc-tuned"];
/// A target that has the constants of the one before it is only measured.
const TARGETS: [Target; 13] = [
    Target { name: "gfx906", device: "amd-gfx906", answers: CLANG },
    Target { name: "gfx1030", device: "amd-gfx1030", answers: CLANG },
    Target { name: "gfx1100", device: "amd-gfx1100", answers: CLANG },
    Target { name: "gfx1201", device: "amd-gfx1201", answers: CLANG },
    Target { name: "gfx803", device: "amd-gfx803", answers: CLANG },
    Target { name: "gfx90a", device: "amd-gfx90a", answers: CLANG },
    Target { name: "sm86", device: "nvidia-sm86", answers: &["nvidia"] },
    Target { name: "sm90", device: "nvidia-sm90", answers: &["nvidia"] },
    Target { name: "sm86, CUDA", device: "nvidia-sm86", answers: NVCC },
    Target { name: "sm90, CUDA", device: "nvidia-sm90", answers: NVCC },
    Target { name: "Xe-LP", device: "intel-xe-lp", answers: &["ocloc-tgllp"] },
    Target { name: "Gen9", device: "intel-gen9", answers: &["ocloc-cfl"] },
    Target { name: "Xe-HPG", device: "intel-xe-hpg", answers: &["ocloc-dg2-g10"] },
];
const FIXTURES: &str = "tests/fixtures/corpus";
const TABLES_START: &str = "<!-- fit-estimate writes from here -->\n";
const TABLES_END: &str = "<!-- to here -->\n";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Predicts each project of `samples` with constants fitted to the other projects of `fitted`.
fn cross_validate(samples: &[Sample], fitted: &[Sample], profile: &Arc<Profile>) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for project in samples.iter().map(|sample| &sample.project).collect::<BTreeSet<_>>() {
        let held_out: Vec<_> = samples.iter().filter(|sample| sample.project == *project).collect();
        let rest: Vec<_> = fitted.iter().filter(|sample| sample.project != *project).collect();
        outcomes.extend(score::predict(&held_out, &rest, &fit::calibrate(&rest, profile), profile)?);
    }
    Ok(outcomes)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |index| -> Result<Vec<Program>> { Ok(serde_json::from_str(&fs::read_to_string(index)?)?) };
    match &arguments[..] {
        [index] => refit(&read(index)?, root),
        [index, flag, name] if flag == "--list" => {
            let target = TARGETS.iter().find(|target| target.name == name).ok_or("no such target")?;
            let profile = Profile::model(target.device)?;
            let samples = corpus::samples(&read(index)?, &root.join(FIXTURES), target, &profile)?;
            print!("{}", score::list(&cross_validate(&samples, &samples, &profile)?));
            Ok(())
        }
        _ => Err("usage: fit_estimate CORPUS_INDEX [--list TARGET]".into()),
    }
}

fn refit(programs: &[Program], root: &Path) -> Result<()> {
    let (mut calibrations, mut scores, mut fitted) = (BTreeMap::new(), Vec::new(), Vec::new());
    for target in &TARGETS {
        let profile = Profile::model(target.device)?;
        let samples = corpus::samples(programs, &root.join(FIXTURES), target, &profile)?;
        let key = samples.first().ok_or("a target has no answers")?.demand.backend.target;
        eprintln!("{}: {} kernels", target.name, samples.len());
        if calibrations.contains_key(key) {
            scores.push((target.name, cross_validate(&samples, &fitted, &profile)?));
        } else {
            scores.push((target.name, cross_validate(&samples, &samples, &profile)?));
            calibrations.insert(key, fit::calibrate(&Vec::from_iter(&samples), &profile));
            fitted = samples;
        }
    }

    let rows = calibrations
        .iter()
        .map(|(target, constants)| Ok(format!("  \"{target}\": {}", serde_json::to_string(constants)?)));
    let json = format!("{{\n{}\n}}\n", rows.collect::<Result<Vec<_>>>()?.join(",\n"));
    fs::write(root.join("src/device/estimate/calibration.json"), json)?;

    let page_path = root.join("docs/accuracy.md");
    let page = fs::read_to_string(&page_path)?;
    let (before, rest) = page.split_once(TABLES_START).ok_or("the page has lost its first marker")?;
    let (_, after) = rest.split_once(TABLES_END).ok_or("the page has lost its second marker")?;
    fs::write(page_path, [before, TABLES_START, &tables::all(&scores), TABLES_END, after].concat())?;
    Ok(())
}
