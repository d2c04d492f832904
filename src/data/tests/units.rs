use std::f64::consts::PI;

use super::read;
use crate::data::unit::Unit;

#[test]
fn units_are_converted_to_si() {
    for (spellings, value, si) in [
        ("mm,MM,millimetres", 1e-3, "m"),
        ("µm,μm,um,microns", 1e-6, "m"),
        ("m/s²,m/s^2,m/s2,m s^-2,m s⁻²,m.s-2,ms^-2,m/s/s,m/sec**2,m·s^(-2)", 1.0, "m/s^2"),
        ("N·m,Nm,N m,N*m,N-m,kN*mm,m*N", 1.0, "N*m"),
        ("mNm,Nmm", 1e-3, "N*m"),
        ("kg*m^2,kgm²,kg m2", 1.0, "kg*m^2"),
        ("g*cm^2", 1e-7, "kg*m^2"),
        ("N*s/m,Ns/m,N/(m/s)", 1.0, "N*s/m"),
        ("J/kg K,J/(kg*K)", 1.0, "J/(kg*K)"),
        ("°,deg,Degrees", PI / 180.0, "rad"),
        ("rpm,RPM,rev/min", PI / 30.0, "rad/s"),
        ("1/min,min^-1,/min", 1.0 / 60.0, "1/s"),
        ("km/h,kph", 1.0 / 3.6, "m/s"),
        ("ms,msec,millis", 1e-3, "s"),
        ("h", 3600.0, "s"),
        ("in", 0.0254, "m"),
        ("ft*lbf", 1.355_817_948_331_400_4, "N*m"),
        ("g0", 9.80665, "m/s^2"),
        ("kgf", 9.80665, "N"),
        ("10^-3 m", 1e-3, "m"),
        ("%", 0.01, ""),
        ("-,1,,mm/mm", 1.0, ""),
        ("px,pixels", 1.0, "px"),
        ("°C,degC", 274.15, "K"),
    ] {
        for spelling in spellings.split(',') {
            let unit = Unit::parse(spelling, "x").expect(spelling);
            assert_eq!(unit.si, si, "{spelling}");
            assert!((unit.to_si(1.0) / value - 1.0).abs() < 1e-14, "{spelling}");
        }
    }
}

#[test]
fn what_is_no_unit_is_refused() {
    let deep = format!("{}m{}", "(".repeat(10_000), ")".repeat(10_000));
    for text in ["furlong", "m/", "m^", "(m", "m)", "Ms", "NM", "km^120", "m^999", "2", &deep] {
        assert!(Unit::parse(text, "x").is_err(), "{text}");
    }
}

#[test]
fn an_unknown_unit_gets_its_line() {
    read("Title\nt (s),x (furlong)\n0,1\n", "").assert_refused("lab.csv", 2, "unit `furlong`");
    read("t,x\ns,furlong\n0,1\n", "").assert_refused("lab.csv", 2, "unit `furlong`");
    read("t,x (m)\ns,mm\n0,1\n", "").assert_refused("lab.csv", 2, "not that of `x (m)`");
}

#[test]
fn brackets_above_text_need_hold_no_unit() {
    let lab = read("Time (local),Note (if any)\n12:00:00,dry\n12:00:01,\n", "");
    assert_eq!(lab.header(), "Time[s] Note[]");
}

#[test]
fn the_name_tells_grams_from_gravity() {
    let lab = read("t,Mass (g),acc_x (g)\n0,500,2\n", "");
    assert_eq!([lab.column("Mass"), lab.column("acc_x")], ["0.5", "19.6133"]);
    read("t,load (g)\n0,1\n", "").assert_refused("lab.csv", 1, "a mass or gravity");
}

#[test]
fn headers_become_names_that_a_formula_can_spell() {
    let lab = read("Time(s),Force X [N],block.x,2nd,θ (°),q[1],k (N/(m))\n0,1,2,3,4,5,6\n", "");
    assert_eq!(lab.header(), "Time[s] Force_X[N] block_x[] _2nd[] θ[rad] q_1_[] k[N/m]");
}
