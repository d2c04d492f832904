use polars::prelude::*;

use super::{Reading, read_files};
use crate::random::mix;

fn written(mut frame: DataFrame, codec: ParquetCompression, units: Option<&str>) -> Vec<u8> {
    let metadata =
        units.map(|units| KeyValueMetadata::from_static(vec![("units".into(), units.into())]));
    let mut bytes = Vec::new();
    let writer =
        ParquetWriter::new(&mut bytes).with_compression(codec).with_row_group_size(Some(2));
    writer.with_key_value_metadata(metadata).finish(&mut frame).unwrap();
    bytes
}

fn read(bytes: &[u8], keys: &str) -> Reading {
    read_files(&[("lab.parquet", bytes)], &format!("file = 'lab.parquet'\n{keys}"))
}

fn plain(frame: PolarsResult<DataFrame>) -> Vec<u8> {
    written(frame.unwrap(), ParquetCompression::Uncompressed, None)
}

fn slides() -> DataFrame {
    let mut frame = df!(
        "t (ns)" => [1_709_290_000_000_000_001_i64, 1_709_290_000_100_000_001, 5, 6],
        "x [mm]" => [Some(9.0_f32), None, Some(f32::NAN), Some(0.5)],
        "on" => [Some(true), Some(false), None, Some(true)],
        "floor" => ["oak", "oak", "ash", "ash"],
        "__index_level_0__" => [4_u32, 5, 6, 7],
    )
    .unwrap();
    let categories = DataType::from_categories(Categories::global());
    frame.try_apply("floor", |floor| floor.cast(&categories)).unwrap();
    frame
}

#[test]
fn every_codec_and_plain_type_is_read() {
    use ParquetCompression::{Brotli, Gzip, Lz4Raw, Snappy, Zstd};
    for codec in [Snappy, Zstd(None), Gzip(None), Brotli(None), Lz4Raw] {
        let lab = read(&written(slides(), codec, None), "trial = 'floor'");
        assert_eq!([lab.header(), lab.ids()], ["t[s] x[m] on[] floor[]", "'oak' 'ash'"]);
        let columns = ["t", "x", "on"].map(|name| lab.column(name));
        assert_eq!(columns, ["0 0.1 | 0 0.000000001", "0.009 _ | _ 0.0005", "1 0 | _ 1"]);
    }
}

#[test]
fn our_own_tables_read_back_with_their_units() {
    let frame =
        df!("t" => [0.0], "block.x" => [2.0], "max(h)" => [3.0], "tilt" => [180.0], "n" => [1.0]);
    let units = r#"{"t": "s", "block.x": "m", "tilt": "deg", "n": "per case"}"#;
    let lab = read(&written(frame.unwrap(), ParquetCompression::Snappy, Some(units)), "");
    assert_eq!(lab.header(), "t[s] block_x[m] max_h_[] tilt[rad] n[]");
    assert_eq!(lab.column("tilt"), std::f64::consts::PI.to_string());
    lab.assert_warned("`per case`");
}

#[test]
fn faults_get_their_row() {
    for (frame, words) in [
        (df!("t" => [0.0, 2.0, 1.0]), "lab.parquet, row 3: the time `t` runs backward"),
        (df!("t" => [Some(0.0), None]), "lab.parquet, row 2: this sample has no time"),
        (df!("t" => [0.0], "x" => [f64::INFINITY]), "lab.parquet, row 1: `x` is not finite"),
        (df!("t" => [0.0], "x (ell)" => [1.0]), "lab.parquet: unknown unit `ell`"),
        (df!("t" => [0.0; 0]), "has no samples"),
    ] {
        read(&plain(frame), "").assert_refused("study.md", 1, words);
    }
}

#[test]
fn a_nested_column_is_left_out_with_a_warning() {
    let lab = read(&plain(df!("t" => [0.0], "pos" => [Series::new("".into(), [1.0, 2.0])])), "");
    assert_eq!(lab.header(), "t[s]");
    lab.assert_warned("`pos` is left out");
}

#[test]
fn damage_causes_no_panic() {
    let bytes = plain(Ok(slides()));
    read(&bytes[..bytes.len() / 2], "").assert_refused("study.md", 1, "damaged");
    for seed in 0..300 {
        let mut damaged = bytes.clone();
        damaged[mix(seed, 0) as usize % bytes.len()] ^= 1 << (seed % 8);
        let outcome = read(&damaged, "trial = 'floor'").outcome;
        assert!(outcome.is_ok() || outcome.is_err_and(|error| error.place().is_some()));
    }
}

#[test]
fn a_footer_that_claims_a_huge_list_is_refused() {
    let mut bytes = plain(Ok(slides()));
    let end = bytes.len() - 8;
    let footer = end - u32::from_le_bytes(*bytes[end..].first_chunk().unwrap()) as usize;
    // After the version comes the list of columns, which this makes 2^31 - 1 long.
    bytes[footer + 3..][..6].copy_from_slice(&[0xfc, 0xff, 0xff, 0xff, 0xff, 0x07]);
    read(&bytes, "").assert_refused("study.md", 1, "damaged");
}
