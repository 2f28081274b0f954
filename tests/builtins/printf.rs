//! Expected texts are glibc's, and for vectors the OpenCL C specification's.

use clscope::compiler::builtins::{MAX_PRINTF_TEXT_BYTES, format_printf};
use clscope::compiler::ir::{Printf, PrintfArgument, Type, eval};

fn format(format: &str, arguments: &[(Type, &[u64])]) -> String {
    let operands: Vec<u64> = arguments.iter().flat_map(|(_, lanes)| lanes.iter().copied()).collect();
    let arguments = arguments.iter().map(|&(ty, lanes)| PrintfArgument::Lanes { ty, count: lanes.len() as u8 });
    String::from_utf8(format_printf(
        &Printf { format: format.into(), arguments: arguments.collect(), is_fatal: false },
        &operands,
    ))
    .unwrap()
}

/// Gives `bits` to every specification.
fn format_each(specifications: &str, ty: Type, bits: u64) -> String {
    format(specifications, &[(ty, &[bits][..]); 16])
}

#[test]
fn integers() {
    let specifications = "%d|%5d|%-5d|%05d|%+.3d|% d|%u|%#x|%#X|%#o|%hhd|%hu|%.0d";
    let text = |value: i32| format_each(specifications, Type::I32, u64::from(value as u32));
    assert_eq!(text(200), "200|  200|200  |00200|+200| 200|200|0xc8|0XC8|0310|-56|200|200");
    assert_eq!(text(-7), "-7|   -7|-7   |-0007|-007|-7|4294967289|0xfffffff9|0XFFFFFFF9|037777777771|-7|65529|-7");
    assert_eq!(text(0), "0|    0|0    |00000|+000| 0|0|0|0|0|0|0|");
    assert_eq!(format_each("%ld %lu", Type::I64, 1 << 63), "-9223372036854775808 9223372036854775808");
}

#[test]
fn floats() {
    let text = |value: f64| format_each("%f|%.0f|%08.2f|%e|%.1E|%g|%#g|%+.3G|%a|%.1a", Type::F64, value.to_bits());
    assert_eq!(text(2.5), "2.500000|2|00002.50|2.500000e+00|2.5E+00|2.5|2.50000|+2.5|0x1.4p+1|0x1.4p+1");
    assert_eq!(
        text(-0.00001234),
        "-0.000012|-0|-0000.00|-1.234000e-05|-1.2E-05|-1.234e-05|-1.23400e-05|-1.23E-05|-0x1.9e0fcaf9380fcp-17|-0x1.ap-17"
    );
    assert_eq!(
        text(99999.95),
        "99999.950000|100000|99999.95|9.999995e+04|1.0E+05|99999.9|99999.9|+1E+05|0x1.869ff33333333p+16|0x1.8p+16"
    );
    assert_eq!(text(-0.0), "-0.000000|-0|-0000.00|-0.000000e+00|-0.0E+00|-0|-0.00000|-0|-0x0p+0|-0x0.0p+0");
    assert_eq!(text(f64::INFINITY), "inf|inf|     inf|inf|INF|inf|inf|+INF|inf|inf");
}

#[test]
fn vectors() {
    let floats = [1.0, 2.0, 3.0, 4.0].map(|x| eval::float_bits(Type::F32, x));
    assert_eq!(format("%2.2v4hlf", &[(Type::F32, &floats)]), "1.00,2.00,3.00,4.00");
    assert_eq!(format("%#v4hhx", &[(Type::I8, &[0xfa, 0xfb, 0xfc, 0xfd])]), "0xfa,0xfb,0xfc,0xfd");
}

#[test]
fn text() {
    let arguments = vec![PrintfArgument::Text(b"hello".into()), PrintfArgument::Lanes { ty: Type::I32, count: 1 }];
    assert_eq!(
        format_printf(&Printf { format: b"%6.3s%c 100%%".into(), arguments, is_fatal: false }, &[33]),
        b"   hel! 100%"
    );
}

#[test]
fn bad_specifications_are_printed_as_written() {
    assert_eq!(format("%y %s %d %", &[(Type::I32, &[1])]), "%y %s %d %");
}

#[test]
fn wide_fields_are_printed_whole() {
    let (half, zeros) = (0.5f64.to_bits(), |count| "0".repeat(count));
    assert_eq!(format_each("%5000d", Type::I32, 1), " ".repeat(4999) + "1");
    assert_eq!(format_each("%.70000d", Type::I32, 1), zeros(69999) + "1");
    assert_eq!(format_each("%.70000f", Type::F64, half), format!("0.5{}", zeros(69999)));
    assert_eq!(format_each("%.70000e", Type::F64, half), format!("5.{}e-01", zeros(70000)));
    assert_eq!(format_each("%#.70000g", Type::F64, half), format!("0.5{}", zeros(69999)));
    assert_eq!(format_each("%.70000g", Type::F64, half), "0.5");
}

#[test]
fn formatting_stops_past_the_limit_on_text() {
    let text = format("%99999999999999999999v4hld", &[(Type::I32, &[1, 2, 3, 4])]);
    assert_eq!(text.len(), MAX_PRINTF_TEXT_BYTES + 1);
}
