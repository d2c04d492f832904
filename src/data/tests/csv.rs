use super::read;
use crate::random::mix;

const SPELLINGS: &[&str] = &[
    "t (s),x (mm)\n0,9\n0.5,-1.25\n",
    "t (s);x (mm)\r\n0;9\r\n0,5;-1,25\r\n",
    "t [s]\tx [mm]\t\n0\t9\t\n0,5\t−1,25\t\n",
    "\u{feff}sep=|\nt (s)|x (mm)\n0|9\n0.5|-1.25",
    "Slide 3\nDate,2024-03-01\nRate,100\n\nt (s),x (mm)\n0,9\n0.5,-1.25\n",
    "Slide 3,,\n,,\n,t (s),x (mm)\n,0,9\n,,\n,0.5,-1.25\n,,\n",
    "# a 5\" block\nt (s),x (mm)\n0,9\n# pause, \"then\n\n0.5,-1.25\n",
    "t,x\ns,mm\n0,9\n0.5,-1.25\n",
    "Logger\nt;x\n(s);[mm]\n0;9\nt;x\n(s);[mm]\n0,5;-1,25\n",
    "\"t (s)\", \"x (mm)\"\n\"0\", \"9\" \n \"0,5\",\"-1,25\"\n",
    ",t (s),x (mm)\n0,0,9\n1,0.5,-1.25\n",
    "Unnamed: 0,t (s),,x (mm)\n0,0,,9\n1,0.5,,-1.25\n",
    "\"t (s)\" \"x (mm)\"\n\"1\" 0 9\n\"2\" 0.5 -1.25\n",
    "# t (s) x (mm)\n0.000e+00  9.000e+00\n5.000e-01 -1.250e+00\n",
    "# t (s),x (mm)\n0,9\n0.5,-1.25\n",
    "% t x\n% s mm\n   0   9  \n 0.5\t-1.25\n",
    "#t (s),x (mm)\n0,9\n0.5,-1.25\n",
];

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    for text in SPELLINGS {
        let lab = read(text, "");
        assert!(lab.outcome.is_ok() && lab.warnings.is_empty(), "{text}{:?}", lab.outcome);
        let read = [lab.header(), lab.column("t"), lab.column("x"), lab.ids()];
        assert_eq!(read, ["t[s] x[m]", "0 0.5", "0.009 -0.00125", "0"], "{text}");
    }
}

#[test]
fn a_file_without_a_header_has_numbered_columns() {
    let lab = read("0 1.5\n1 2.5\n", "");
    assert_eq!(lab.column("column2"), "1.5 2.5");
    lab.assert_warned("no header");
    read("0,oops\n1,2\n2,3\n3,4\n", "").assert_refused("lab.csv", 1, "`oops`");
}

#[test]
fn numbers_may_stand_above_the_header_and_in_it() {
    let lab = read("Offsets\n0.5,0.25\n\nt,x\n0,1\n1,2\n", "");
    assert_eq!(lab.column("x"), "1 2");
    lab.assert_warned("line 4 is taken for the header");
    assert_eq!(read("time,1,2\n0,5,6\n", "").header(), "time[s] _1[] _2[]");
}

#[test]
fn one_column_with_decimal_commas_is_not_two() {
    assert_eq!(read("x\n0,5\n1,25\n", "rate = 2").column("x"), "0.5 1.25");
}

#[test]
fn gaps_flags_percentages_and_words_are_told_apart() {
    let text = "t,x,on,slip,floor\n0,NaN,true,5%,oak\n1,,FALSE,-,\"a, \"\"b\"\"\"\n\
        2,n/a,,70 %,none\n3,4,true,#N/A,NA\n4,5,true,1%,5\" tile\n";
    let lab = read(text, "");
    assert_eq!(lab.column("x"), "_ _ _ 4 5");
    assert_eq!(lab.column("on"), "1 0 _ 1 1");
    assert_eq!(lab.column("slip"), "0.05 _ 0.7 _ 0.01");
    assert_eq!(lab.column("floor"), "'oak' 'a, \"b\"' 'none' _ '5\" tile'");
    assert!(lab.dataset().columns[4].is_text);
}

#[test]
fn a_cell_of_two_lines_does_not_move_later_messages() {
    read("t,x,note\n0,1,\"two\nlines\"\n1,2,ok\n2,?!,ok\n", "")
        .assert_refused("lab.csv", 5, "`?!`");
}

#[test]
fn faults_get_their_line() {
    for (text, line, words) in [
        ("Title\n\nt,x\n0,1\n\n1,oops\n2,3\n", 6, "`oops` is not a number"),
        ("t,x\n0,oops\n1,2\n2,3\n", 2, "`oops` is not a number"),
        ("t,x\n0,1\n1,inf\n2,3\n", 3, "`inf` is not a number"),
        ("t,x\n0,0.5\n1,\"1,200\"\n", 3, "could mean 1200 or 1.200"),
        ("t;x\n0;0,5\n1;1.200\n", 3, "could mean 1200 or 1.200"),
        ("t,x\n0,1\n1,2\n2,3,5\n", 4, "has no name"),
        ("t,x,y\n0,1,2\n1,2,3\n2,3", 4, "only 2 of 3 cells"),
        ("t,x\n0,1\n1,\"2\n2,3\n", 3, "close its quote"),
        (",x\n0.5,1\n1.5,2\n", 2, "has no name"),
        ("t,x\n0,5%\n1,7\n", 2, "only some"),
        ("Title\nt,x (mm),x (m)\n0,1,2\n", 2, "two columns are named `x`"),
        ("t,a b,a-b\n0,1,2\n", 1, "two columns are named `a_b`"),
        ("t,x\n", 1, "has no samples"),
    ] {
        read(text, "").assert_refused("lab.csv", line, words);
    }
    read("\n", "").assert_refused("study.md", 1, "is empty");
}

#[test]
fn notes_and_totals_are_left_out_with_a_warning() {
    let lab = read("t,x\n0,1\n1,2\nTotal,3\nSource: our lab\n", "");
    assert_eq!(lab.column("x"), "1 2");
    assert_eq!(lab.warnings.len(), 2);
}

#[test]
fn numbers_with_units_in_their_cells_get_a_warning() {
    read("t,x\n0,1 mm\n1,2 mm\n", "").assert_warned("`x` is read as text");
}

#[test]
fn no_slip_of_the_keyboard_causes_a_panic() {
    let slips: Vec<char> = "\n\",; \t#%()[]-.:e0µ".chars().collect();
    for seed in 0..600 {
        let draw = |turn: u64, below: usize| mix(seed, turn) as usize % below;
        let mut text: Vec<char> = SPELLINGS[draw(0, SPELLINGS.len())].chars().collect();
        for turn in 1..=3 {
            let at = draw(2 * turn, text.len());
            text[at] = slips[draw(2 * turn + 1, slips.len())];
        }
        let keys = ["", "rate = 10", "trial = 'x'"][draw(8, 3)];
        if let Err(error) = read(&String::from_iter(text), keys).outcome {
            assert!(error.place().is_some() && !error.to_string().is_empty());
        }
    }
}
