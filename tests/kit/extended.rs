//! The kit converts an `f80` without any library, so it is held against one.

use parity16_port::Extended;
use rustc_apfloat::ieee::{Double, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

pub fn conversions_agree_with_apfloat() {
    let mut random = fastrand::Rng::with_seed(64);
    for _ in 0..200_000 {
        let edges =
            [0, 1, 0x7ffe, 0x7fff, random.u128(0x3bc0..0x3c08), random.u128(0x43fc..0x4402)];
        let exponent = *edges.get(random.usize(..8)).unwrap_or(&random.u128(..0x8000));
        // Runs of equal bits make halves and carries.
        let run = u64::MAX << random.u32(..64);
        let digits = [0, run, !run, random.u64(..) & run, random.u64(..)][random.usize(..5)];
        let bits = random.u128(..2) << 79 | exponent << 64 | u128::from(digits);
        let narrow: Double = X87DoubleExtended::from_bits(bits).convert(&mut false).value;
        assert_eq!(
            Extended::from_bits(bits).to_f64().to_bits(),
            narrow.to_bits() as u64,
            "{bits:x}"
        );
        let wide: X87DoubleExtended = Double::from_bits(digits.into()).convert(&mut false).value;
        assert_eq!(Extended::from(f64::from_bits(digits)).to_bits(), wide.to_bits(), "{digits:x}");
    }
}

pub fn decimals_are_read_as_apfloat_reads_them() {
    let mut random = fastrand::Rng::with_seed(10);
    let edges = "0 -0.0 +.5 5. 1E+2 0e9999 1e-9999 1.8e-4951 1.9e-4951 3.3621031431120935062e-4932 \
        1.18973149535723176505e4932 1.18973149535723176506e4932 18446744073709551617 \
        18446744073709551619 18446744073709551617.000000000000000000000000001 36893488147419103231";
    let mut texts: Vec<_> = edges.split(' ').map(str::to_owned).collect();
    // These fill each size of the wide integers.
    for length in [68, 69, 70, 598, 599, 600] {
        let nines = "9".repeat(length);
        texts.extend([format!("0.{nines}"), format!("{nines}e-1"), format!("1e-{length}"), nines]);
    }
    texts.push(format!("{}e-4950", "9.".to_owned() + &"9".repeat(16_990)));
    for _ in 0..3000 {
        let digits: String = (0..random.usize(1..40)).map(|_| random.digit(10)).collect();
        let (whole, fraction) = digits.split_at(random.usize(..digits.len()));
        let reach = [30, 330, 5000][random.usize(..3)];
        texts.push(format!("{whole}.{fraction}e{}", random.i32(-reach..reach)));
    }
    for text in texts {
        let float: X87DoubleExtended = text.parse().unwrap();
        let expected = float.is_finite().then(|| Extended::from_bits(float.to_bits()));
        assert_eq!(Extended::from_decimal(&text), expected, "{text}");
    }
    assert_eq!(Extended::from_decimal("1e-99999999999"), Some(Extended::default()));
}

pub fn long_decimals_have_an_exponent_only_where_they_need_one() {
    for text in [
        "1.0000000000000000001",
        "-0.001234567890123456789",
        "1.234567890123456789E-4",
        "1234567890123456789.0",
        "1.234567890123456789E+19",
        "1.234567890123456789E+300",
    ] {
        assert_eq!(Extended::from_decimal(text).unwrap().to_string(), text);
    }
}
