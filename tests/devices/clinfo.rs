//! Our three forms against those of the real clinfo, and profiles imported from them.

use std::process::Command;

use clscope::device::clinfo::{Form, import, print};
use clscope::device::query::{Answer, DEVICE_QUERIES, DeviceQuery, PLATFORM_QUERIES};
use clscope::device::{Driver, Profile};
use serde_json::{Value, json};

use crate::{assert_mentions, fixture, fixture_path};

/// Between them they have every vendor's rows, and OpenCL 1.2, 2.0 and 3.0.
const REPLAYED: [&str; 4] = ["amd-gfx1030", "nvidia-sm86", "intel-xe-lp", "intel-gen7"];
const FORMS: [(Form, &str); 3] = [(Form::Human, "human"), (Form::Raw, "raw"), (Form::Json, "json")];

fn recorded(device: &str, form: &str) -> String {
    fixture(&format!("devices/clinfo/{device}.{form}.txt"))
}

fn imported(device: &str, form: &str) -> Profile {
    import(&recorded(device, form)).unwrap().remove(0)
}

/// The platform's version is this release's, so it is left out.
fn lines(text: &str) -> Vec<&str> {
    let lines = text.lines().map(str::trim_end).filter(|line| !line.contains("OpenCL 3.0 clscope"));
    lines.filter(|line| !line.is_empty()).collect()
}

/// clinfo 3.0.23 writes one key with spaces around it, and keeps in a double's number a bit that it does not name.
fn json_device(text: &str) -> Value {
    let text = text.replace("\" raw \"", "\"raw\"");
    let text = text.replace(r#"DOUBLE_FP_CONFIG" : { "raw" : 191"#, r#"DOUBLE_FP_CONFIG": {"raw": 63"#);
    serde_json::from_str::<Value>(&text).unwrap()["devices"][0]["online"][0].take()
}

#[test]
fn every_form_is_what_clinfo_prints_for_the_same_answers() {
    for device in REPLAYED {
        let profile = imported(device, "raw");
        for (form, name) in &FORMS[..2] {
            let (ours, theirs) = (print(&profile, *form), recorded(device, name));
            for (ours, theirs) in lines(&ours).into_iter().zip(lines(&theirs)) {
                assert_eq!(ours, theirs, "{device}");
            }
            assert_eq!(lines(&ours).len(), lines(&theirs).len(), "{device}");
        }
        assert_eq!(json_device(&print(&profile, Form::Json)), json_device(&recorded(device, "json")), "{device}");
    }
}

#[test]
fn pocls_report_survives_an_import() {
    let words = |line: &str| line.replace("[CLSCOPE/0]", "[POCL/0]").split_whitespace().collect::<Vec<_>>().join(" ");
    let profile = imported("pocl", "raw");
    for (form, name) in &FORMS[..2] {
        let (ours, theirs) = (print(&profile, *form), recorded("pocl", name));
        let mut theirs = theirs.lines().map(words);
        let ours: Vec<_> = ours.lines().skip_while(|line| !line.contains("haswell")).map(words).collect();
        assert!(ours.len() > 100);
        for line in ours {
            assert!(theirs.any(|real| real == line), "not in clinfo's report, or out of order: {line}");
        }
    }
    let theirs = json_device(&recorded("pocl", "json"));
    for (name, value) in json_device(&print(&profile, Form::Json)).as_object().unwrap() {
        let spaced = |value: &Value| value.as_str().map_or(value.clone(), |text| words(text).into());
        assert_eq!(spaced(value), spaced(&theirs[name]), "{name}");
    }
}

#[test]
fn raw_and_json_import_alike() {
    for device in REPLAYED.into_iter().chain(["pocl"]) {
        let [raw, json] = ["raw", "json"].map(|form| json_device(&print(&imported(device, form), Form::Json)));
        for (name, value) in raw.as_object().unwrap() {
            assert_eq!(value, &json[name], "{device} {name}");
        }
    }
}

#[test]
fn the_form_for_people_imports_as_the_raw_one() {
    for device in REPLAYED.into_iter().chain(["pocl"]) {
        let text = recorded(device, "human");
        // A web page keeps one space of each run.
        let squeezed: String =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect();
        let words = |profile: &Profile| -> Vec<String> {
            let raw = print(profile, Form::Raw);
            raw.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
        };
        for text in [text, squeezed] {
            let [profile] = &import(&text).unwrap()[..] else { panic!("{device}") };
            for (ours, raw) in words(profile).iter().zip(words(&imported(device, "raw"))) {
                assert_eq!(*ours, raw, "{device}");
            }
        }
    }
}

#[test]
fn an_imported_gpu_gets_the_hardware_of_its_model() {
    for model in Profile::models().filter(|model| model.registers.is_some()) {
        let profile = import(&print(&model, Form::Raw)).unwrap().remove(0);
        let hardware =
            |p: &Profile| json!([p.driver, p.architecture, p.language, p.limits, p.sub_groups, p.unit, p.registers]);
        assert_eq!(hardware(&profile), hardware(&model), "{}", model.id);
    }
}

#[test]
fn a_real_machine_imports_with_its_gpu_first() {
    let text = format!("$ clinfo --raw\r\n{}", recorded("h100", "raw").replace('\n', "\r\n"));
    let [gpu, cpu] = &import(&text).unwrap()[..] else { panic!() };
    assert_eq!((&*gpu.id, gpu.driver, cpu.driver), ("clinfo-nvidia-h100-80gb-hbm3", Driver::Nvidia, Driver::Other));
    assert_eq!(gpu.unit, Profile::model("nvidia-sm90").unwrap().unit);
    assert_eq!((cpu.limits.work_group_size, &cpu.unit), (4096, &None));
    assert_eq!(&Profile::from_value(json!(gpu)).unwrap(), gpu);
}

#[test]
fn the_h100_model_answers_as_the_real_one() {
    let (real, model) = (imported("h100", "raw"), Profile::model("nvidia-sm90").unwrap());
    let differing = DEVICE_QUERIES.iter().filter(|query| query.listed_answer(&real) != query.listed_answer(&model));
    let differing: Vec<_> = differing.map(|query| query.name).collect();
    let of_one_machine = [
        "CL_DEVICE_NAME",
        "CL_DRIVER_VERSION",
        "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED",
        "CL_DEVICE_PCI_SLOT_ID_NV",
    ];
    assert_eq!(differing, of_one_machine);
}

#[test]
fn vendor_rows_are_only_where_they_apply() {
    for model in Profile::models() {
        let [human, raw] = [Form::Human, Form::Raw].map(|form| print(&model, form));
        let (amd, nvidia) = (model.id.starts_with("amd"), model.id.starts_with("nvidia"));
        let found = [human.contains("(AMD)"), raw.contains("_AMD "), human.contains("(NV)"), raw.contains("_NV ")];
        assert_eq!(found, [amd, amd, nvidia, nvidia], "{}", model.id);
    }
    for (id, generation) in
        [("amd-gfx803", "8.0"), ("amd-gfx90a", "9.0"), ("amd-gfx942", "9.4"), ("amd-gfx1201", "12.0")]
    {
        let human = print(&Profile::model(id).unwrap(), Form::Human);
        assert_mentions(human, &[&format!("\n  {:<48}{generation}\n", "Graphics IP (AMD)")]);
    }
}

#[test]
fn people_are_told_which_zeros_are_not_figures() {
    let last_line = |id| print(&Profile::model(id).unwrap(), Form::Human).lines().last().unwrap().to_owned();
    assert_mentions(last_line("amd-gfx906"), &["Not known, and shown as 0", "Max clock frequency"]);
    assert_mentions(last_line("apple-m1"), &["Device Extensions"]);
}

#[test]
fn what_cannot_be_imported_says_why() {
    let message = |text: &str| import(text).unwrap_err();
    assert_mentions(message(&recorded("pocl", "human")[..4000]), &["no readable", "whole output"]);
    assert_mentions(message(""), &["no device"]);
    assert_mentions(message(&recorded("pocl", "json")[..3000]), &["not JSON", "column 3000"]);
    assert_mentions(
        message(&recorded("pocl", "raw").replace("CL_DEVICE_LOCAL_MEM_SIZE", "")),
        &["CL_DEVICE_LOCAL_MEM_SIZE"],
    );
}

/// Rewrites the fixtures of [`REPLAYED`]. It needs clinfo and a C compiler.
#[test]
#[ignore = "records fixtures"]
fn record() {
    let scratch = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (library, answers) = (scratch.join("replay.so"), scratch.join("answers.txt"));
    let source = fixture_path("devices/clinfo/replay.c");
    assert!(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status().unwrap().success());
    for device in REPLAYED {
        let model = Profile::model(device).unwrap();
        let of_device = |query: &DeviceQuery| Some((query.code, query.answer(&model).or(query.listed_answer(&model))?));
        let all = PLATFORM_QUERIES.iter().map(|query| (query.code, query.answer()));
        let all = all.chain(DEVICE_QUERIES.iter().filter_map(of_device));
        std::fs::write(&answers, all.map(|(code, answer)| format!("{code:x} {}\n", hex(answer))).collect::<String>())
            .unwrap();
        for (_, form) in FORMS {
            let environment = [("LD_PRELOAD", library.as_path()), ("ANSWERS", &answers), ("TZ", "UTC".as_ref())];
            let output = Command::new("clinfo").arg(format!("--{form}")).envs(environment).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            let report = text.split("NULL platform behavior").next().unwrap();
            std::fs::write(fixture_path(&format!("devices/clinfo/{device}.{form}.txt")), report).unwrap();
        }
    }
}

fn hex(answer: Answer) -> String {
    let mut bytes = vec![0; 1 << 14];
    let size = clscope::cl::info::Value::from(answer).write(Some(&mut bytes), &|_| 0).unwrap();
    bytes[..size].iter().map(|byte| format!("{byte:02x}")).collect()
}
