//! AMD's chips, by the code names that Mesa and AMD's older drivers put in a device's name.
//!
//! Mesa lists its names in `src/amd/common/amd_family.c`, and has renamed several chips.

#[rustfmt::skip]
const CHIPS: &[(&str, &str)] = &[
    ("gfx600", "tahiti"), ("gfx601", "pitcairn verde capeverde"), ("gfx602", "oland hainan"),
    ("gfx700", "kaveri spectre spooky"), ("gfx701", "hawaii"), ("gfx703", "kabini kalindi mullins"),
    ("gfx704", "bonaire"), ("gfx801", "carrizo"), ("gfx802", "tonga iceland"),
    ("gfx803", "fiji polaris10 polaris11 polaris12 vegam ellesmere baffin lexa"), ("gfx810", "stoney"),
    ("gfx900", "vega10"), ("gfx902", "raven"), ("gfx904", "vega12"), ("gfx906", "vega20"),
    ("gfx908", "mi100 arcturus"), ("gfx909", "raven2"), ("gfx90a", "mi200 aldebaran"), ("gfx90c", "renoir"),
    ("gfx1010", "navi10"), ("gfx1011", "navi12"), ("gfx1012", "navi14"),
    ("gfx1030", "navi21 sienna_cichlid"), ("gfx1031", "navi22 navy_flounder"), ("gfx1032", "navi23 dimgrey_cavefish"),
    ("gfx1033", "vangogh"), ("gfx1034", "navi24 beige_goby"), ("gfx1035", "rembrandt yellow_carp"),
    ("gfx1036", "raphael_mendocino"), ("gfx1100", "navi31"), ("gfx1101", "navi32"), ("gfx1102", "navi33"),
    ("gfx1103", "phoenix phoenix2 gfx1103_r1 gfx1103_r2"), ("gfx1150", "strix1"), ("gfx1151", "strix_halo"),
    ("gfx1152", "krackan1"), ("gfx1200", "navi44"), ("gfx1201", "navi48"),
];

/// The architectures that are only ever part of a processor.
const INTEGRATED: &str = "gfx700 gfx703 gfx801 gfx810 gfx902 gfx909 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 \
                          gfx1150 gfx1151 gfx1152 gfx1153";

/// The compiler's name for the chip in an AMD device's name. ROCm's names have that already.
pub fn architecture(device_name: &str) -> Option<String> {
    let name = device_name.to_ascii_lowercase();
    name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').find_map(|word| {
        let chip = CHIPS.iter().find(|(_, names)| names.split(' ').any(|name| name == word));
        let is_architecture =
            word.strip_prefix("gfx").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        chip.map(|(architecture, _)| *architecture).or(is_architecture.then_some(word)).map(str::to_owned)
    })
}

pub fn is_integrated(architecture: &str) -> bool {
    INTEGRATED.split(' ').any(|name| name == architecture)
}
