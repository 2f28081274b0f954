//! Fits the register estimate to the corpus, and measures it on projects that the fit has not seen.
//!
//! Run it with `node scripts/run.js fit-estimate`. It rewrites `calibration.json` and the tables of `docs/accuracy.md`.

mod corpus;
mod fit;
mod score;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::Path;

use clscope::device::Profile;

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

fn main() -> Result<()> {
    let index = std::env::args().nth(1).ok_or("usage: fit_estimate CORPUS_INDEX")?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus = corpus::Corpus::read(Path::new(&index), &root.join("tests/fixtures/corpus"))?;
    let (mut calibrations, mut scores) = (BTreeMap::new(), Vec::new());
    for id in DEVICES {
        let profile = Profile::model(id)?;
        let samples = corpus.samples(&profile)?;
        let mut outcomes = Vec::new();
        for project in samples.iter().map(|sample| sample.project).collect::<BTreeSet<_>>() {
            let (held_out, rest): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.project == project);
            outcomes.extend(score::predict(&held_out, &rest, &fit::calibrate(&rest, &profile), &profile)?);
        }
        scores.push((id, outcomes));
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
