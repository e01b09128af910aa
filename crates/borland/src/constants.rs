//! The constants of the runtime's functions, in memory order.
//!
//! Several are not the Real nearest to the number they stand for, so they cannot be computed.

use crate::raw::Raw;

pub(crate) const TWO_PI: Raw = Raw::hex(0x8321_a2da_0f49);
pub(crate) const HALF_PI: Raw = Raw::hex(0x8121_a2da_0f49);
pub(crate) const ROOT2: Raw = Raw::hex(0x81fb_33f3_0435);
pub(crate) const ROOT_HALF: Raw = Raw::hex(0x80fb_33f3_0435);
pub(crate) const LN2: Raw = Raw::hex(0x80d2_f717_7231);
pub(crate) const HALF_LN2: Raw = Raw::hex(0x7fd2_f717_7231);

/// Taylor series of `sin(x) / x` in `x^2`, highest power first, without the constant 1.
pub(crate) const SIN_SERIES: [Raw; 7] = [
    Raw::hex(0x589d_399f_3fd7),
    Raw::hex(0x6043_9d30_9230),
    Raw::hex(0x67aa_3f28_32d7),
    Raw::hex(0x6eb6_2a1d_ef38),
    Raw::hex(0x740d_d000_0dd0),
    Raw::hex(0x7a88_8888_8808),
    Raw::hex(0x7eab_aaaa_aaaa),
];

/// Series of `artanh(x) / x` in `x^2`, highest power first, without the constant 1.
pub(crate) const LN_SERIES: [Raw; 6] = [
    Raw::hex(0x7d8a_9dd8_891d),
    Raw::hex(0x7de9_a28b_2e3a),
    Raw::hex(0x7d8e_e338_8e63),
    Raw::hex(0x7e49_9224_4912),
    Raw::hex(0x7ecd_cccc_cc4c),
    Raw::hex(0x7fab_aaaa_aa2a),
];

/// Taylor series of `2^x`, highest power first, without the constant 1.
pub(crate) const EXP_SERIES: [Raw; 8] = [
    Raw::hex(0x6d2e_1d11_6031),
    Raw::hex(0x7046_2cfe_e57f),
    Raw::hex(0x7436_7c89_8421),
    Raw::hex(0x7753_3cff_c32e),
    Raw::hex(0x7ad2_7d5b_951d),
    Raw::hex(0x7c25_b846_5863),
    Raw::hex(0x7e16_fcef_fd75),
    Raw::hex(0x80d2_f717_7231),
];

/// Series of `arctan(x) / x` in `x^2`, highest power first, without the constant 1.
pub(crate) const ATAN_SERIES: [Raw; 5] = [
    Raw::hex(0x7de8_a28b_2eba),
    Raw::hex(0x7d8e_e338_8e63),
    Raw::hex(0x7e49_9224_4992),
    Raw::hex(0x7ecd_cccc_cc4c),
    Raw::hex(0x7fab_aaaa_aaaa),
];

/// A range of arguments that ArcTan measures from a known angle in its middle.
pub(crate) struct Sector {
    pub start: Raw,
    pub tangent: Raw,
    pub angle: Raw,
}

/// Around 15, 30 and 45 degrees.
pub(crate) const ATAN_SECTORS: [Sector; 3] = [
    Sector {
        start: Raw::hex(0x7e4a_8ee9_6f0c),
        tangent: Raw::hex(0x7ff6_f4a2_3009),
        angle: Raw::hex(0x7f6a_c191_0a06),
    },
    Sector {
        start: Raw::hex(0x7fe7_cfcc_1354),
        tangent: Raw::hex(0x8082_2c3a_cd13),
        angle: Raw::hex(0x806a_c191_0a06),
    },
    Sector {
        start: Raw::hex(0x80b5_9e8a_6f44),
        tangent: Raw::hex(0x8100_0000_0000),
        angle: Raw::hex(0x8021_a2da_0f49),
    },
];
