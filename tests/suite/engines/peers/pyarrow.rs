//! Our Parquet files in pyarrow, and the example that needs it.

use super::*;

/// A folder with the slope, if Python has numpy and pyarrow.
fn folder_with_pyarrow() -> Option<Folder> {
    let folder = Folder::with_study(SLOPE);
    if python(&folder, &["-c", "import numpy, pyarrow"]).is_ok_and(|ran| ran.status == 0) {
        return Some(folder);
    }
    assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "pyarrow is missing");
    crate::skip::skipped("pyarrow is missing");
    None
}

#[test]
fn the_cube_toss_example_cuts_a_flight_as_its_protocol_says() {
    let Some(folder) = folder_with_pyarrow() else { return };
    for file in ["cube-toss.md", "cube_toss.py"] {
        folder.write(file, std::fs::read(repository("examples").join(file)).unwrap());
    }
    folder.study("run cube-toss.md --engine cpu").exits(2).says("DAIRLab/dair_pll");
    // A cube that lies on its side spins at 3 rad/s about its own z, which is the world's −y.
    let flights = "import math, struct, zipfile\n\
        for toss in (0, 1):\n  \
          rows = [(c, c, -s, s, t, 0, 0.2 - 9.81 * t * t / 2, *[0] * 6) for t in [n / 148 for n in range(24)] \
                  for c, s in [(math.cos(1.5 * t) / 2**0.5, math.sin(1.5 * t) / 2**0.5)]]\n  \
          zipfile.ZipFile(f'{toss}.pt', 'w').writestr('archive/data/0', b''.join(struct.pack('<13d', *r) for r in rows))";
    python(&folder, &["-c", flights]).unwrap().exits(0);
    python(&folder, &["cube_toss.py", "."]).unwrap().exits(0).says("2 tosses");
    folder.study("run cube-toss.md --engine cpu64 -P run=rigid -P mu=0.2 -P bounce=0").exits(0);
    // Row 23 is the first below √3 half-widths, so rows 20 to 23 are kept, and all are in free flight.
    let table = folder.table("cube-toss", "rigid");
    assert_near(table.numbers("duration")[1], 3.0 / 148.0, 1e-12);
    assert_near(table.numbers("position")[1], 0.0, 1e-9);
    assert_near(table.numbers("rotation")[1], 0.0, 1e-9);
    folder.write("2.pt", "no archive");
    python(&folder, &["cube_toss.py", "."]).unwrap().exits(1).says("cannot read 2.pt");
}

#[test]
fn pyarrow_filters_and_sorts_a_table_and_sees_its_units() {
    let Some(folder) = folder_with_pyarrow() else { return };
    folder.study("run --engine cpu,cpu64 -P duration=1").exits(0);
    let script = "import pyarrow.compute as pc, pyarrow.parquet as pq\n\
                  table = pq.read_table('reports/s/hold.parquet').filter(pc.field('status') == 'ok')\n\
                  print(table.sort_by([('engine', 'descending')])['engine'].to_pylist(), \
                  table.schema.field('moved').metadata)";
    python(&folder, &["-c", script]).unwrap().exits(0).says("['cpu64', 'cpu'] {b'unit': b'm'}");
}
