//! Dot products of bytes, against the definitions in `cl_khr_integer_dot_product`.

use clscope::cl::{Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};
use serde_json::json;

const A: u32 = 0x80ff_7f03;
const B: u32 = 0xfe80_81ff;

fn dot(is_signed: [bool; 2]) -> i64 {
    let widen = |byte: u8, is_signed| if is_signed { i64::from(byte as i8) } else { i64::from(byte) };
    A.to_le_bytes().into_iter().zip(B.to_le_bytes()).map(|(a, b)| widen(a, is_signed[0]) * widen(b, is_signed[1])).sum()
}

fn evaluate(device: &str, expression: &str) -> Result<i64, String> {
    let source = format!("kernel void k(global long *out, uint a, uint b) {{ *out = {expression}; }}");
    let launch = json!({ "source": source, "global": [1], "args": { "out": [0], "a": A, "b": B } });
    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(Profile::model(device).unwrap()).unwrap();
    let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
    let outcome = Run::to_end(&mut runtime, &launch, device, RunOptions::default()).map_err(|error| error.message)?;
    Ok(i64::from_le_bytes(outcome.args[0].as_ref().unwrap().bytes[..].try_into().unwrap()))
}

#[test]
fn each_mix_of_signs_widens_and_saturates() {
    for signs in ["uu", "ss", "us", "su"] {
        let is_signed = [0, 1].map(|at| signs.as_bytes()[at] == b's');
        let (result, least, most) =
            if signs == "uu" { ("uint", 0, u32::MAX.into()) } else { ("int", i32::MIN.into(), i32::MAX.into()) };
        let [a, b] = is_signed.map(|is_signed| if is_signed { "as_char4" } else { "as_uchar4" });
        let holds =
            |expression: String, expected| assert_eq!(evaluate("intel-xe2", &expression), Ok(expected), "{expression}");
        holds(format!("dot({a}(a), {b}(b))"), dot(is_signed));
        holds(format!("dot_4x8packed_{signs}_{result}(a, b)"), dot(is_signed));
        for start in [least + 1, most - 1] {
            let expected = i64::clamp(dot(is_signed) + start, least, most);
            holds(format!("dot_acc_sat({a}(a), {b}(b), ({result}){start}L)"), expected);
            holds(format!("dot_acc_sat_4x8packed_{signs}_{result}(a, b, ({result}){start}L)"), expected);
        }
    }
}

#[test]
fn a_device_has_only_its_own_functions() {
    let wrapping = "arm_dot_acc(as_uchar4(a), as_uchar4(b), UINT_MAX)";
    assert_eq!(evaluate("arm-mali-g610", wrapping), Ok(dot([false; 2]) - 1));
    assert!(evaluate("intel-xe2", wrapping).unwrap_err().contains("'arm_dot_acc'"));
    assert!(evaluate("nvidia-sm90", "dot(as_char4(a), as_char4(b))").is_err());
    assert_eq!(evaluate("intel-xe2", "dot((float2)(2, 3), (float2)(4, 5)) + dot(2.0f, 3)"), Ok(29));
}
