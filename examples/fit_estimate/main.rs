//! Fits the register estimate to the corpus, and measures it on projects that the fit has not seen.
//!
//! Run it with `node scripts/run.js fit-estimate`. It rewrites `calibration.json` and the tables of `docs/accuracy.md`.
//! With `--list DEVICE` it writes nothing, and prints each kernel's count beside its estimate.

mod corpus;
mod fit;
mod score;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use clscope::device::Profile;

use self::corpus::{Corpus, Sample};
use self::score::Outcome;

const DEVICES: [&str; 8] = [
    "amd-gfx906",
    "amd-gfx1030",
    "amd-gfx1100",
    "amd-gfx803",
    "amd-gfx90a",
    "amd-gfx1201",
    "nvidia-sm86",
    "nvidia-sm90",
];
const TABLES_START: &str = "<!-- fit-estimate writes from here -->\n";
const TABLES_END: &str = "<!-- to here -->\n";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Predicts each project with constants fitted to the others.
fn cross_validate(samples: &[Sample], profile: &Arc<Profile>) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for project in samples.iter().map(|sample| sample.project).collect::<BTreeSet<_>>() {
        let (held_out, rest): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.project == project);
        outcomes.extend(score::predict(&held_out, &rest, &fit::calibrate(&rest, profile), profile)?);
    }
    Ok(outcomes)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let fixtures = root.join("tests/fixtures/corpus");
    match &arguments[..] {
        [] => Err("usage: fit_estimate CORPUS_INDEX... [--list DEVICE]".into()),
        [indices @ .., flag, id] if flag == "--list" => {
            let profile = Profile::model(id)?;
            let samples = Corpus::read(indices, &fixtures)?.samples(&profile)?;
            print!("{}", score::list(&cross_validate(&samples, &profile)?));
            Ok(())
        }
        indices => refit(&Corpus::read(indices, &fixtures)?, root),
    }
}

fn refit(corpus: &Corpus, root: &Path) -> Result<()> {
    let (mut calibrations, mut scores) = (BTreeMap::new(), Vec::new());
    for id in DEVICES {
        let profile = Profile::model(id)?;
        let samples = corpus.samples(&profile)?;
        scores.push((id, cross_validate(&samples, &profile)?));
        let architecture = profile.architecture.clone().ok_or("the model names no architecture")?;
        calibrations.insert(architecture, fit::calibrate(&samples.iter().collect::<Vec<_>>(), &profile));
        eprintln!("{id}: {} kernels", samples.len());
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
    fs::write(page_path, [before, TABLES_START, &score::tables(&scores), TABLES_END, after].concat())?;
    Ok(())
}
