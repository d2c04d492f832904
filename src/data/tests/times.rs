use super::read;

#[test]
fn trials_may_be_interleaved_and_each_starts_at_zero() {
    let text = "Run no.,t (ms),x\n7,100,1\n3,50,2\n7,110,3\n3,50,4\n7,135,5\n";
    for keys in ["trial = 'Run no.'", "trial = 'Run_no_'\ntime = 't (ms)'"] {
        let lab = read(text, keys);
        let read = [lab.ids(), lab.column("t"), lab.column("x")];
        assert_eq!(read, ["7 3", "0 0.01 0.035 | 0 0", "1 3 5 | 2 4"]);
        assert_eq!(lab.dataset().trials[0].times, [0.0, 0.01, 0.035]);
    }
}

#[test]
fn trials_are_text_unless_numbers_tell_them_apart() {
    assert_eq!(read("t,run\n0,1\n0,2\n0,2b\n", "trial = 'run'").ids(), "'1' '2' '2b'");
    let long = read("t,run\n0,9007199254740992\n0,9007199254740993\n", "trial = 'run'");
    assert_eq!(long.dataset().trials.len(), 2);
}

#[test]
fn times_since_1970_keep_their_digits() {
    for text in [
        "t,x\n1709290000.000001,1\n1709290000.100001,2\n",
        "t,x\n1.709290000000001E+09,1\n1709290000100001e-6,2\n",
        "t (ns),x\n1709290000000000001,1\n1709290000100000001,2\n",
        "t,x\n2024-02-29T23:59:59.95Z,1\n2024-03-01T01:00:00.05+01:00,2\n",
        "t;x\n29.02.2024 23:59:59,95;1\n01.03.2024 00:00:00,05;2\n",
        "t,x\n3/1/2024 11:59:59.95 AM,1\n3/1/2024 12:00:00.05 PM,2\n",
        "t (hh:mm:ss),x\n9:59:59.95,1\n10:00:00.05,2\n",
        "t,x\n00:59.95,1\n01:00.05,2\n",
    ] {
        assert_eq!(read(text, "").column("t"), "0 0.1", "{text}");
    }
}

#[test]
fn a_rate_gives_the_times_and_an_empty_row_takes_up_its_own() {
    let lab = read("x,y\n1,2\n,\n\n3,4\n,\n", "rate = 4");
    assert_eq!(lab.dataset().trials[0].times, [0.0, 0.25, 0.5]);
    assert_eq!(lab.column("x"), "1 _ 3");
    lab.assert_warned("empty row");
}

#[test]
fn a_doubtful_column_of_times_gets_a_warning() {
    read("frame,time,x\n0,0,1\n", "").assert_warned("time = \"time\"");
    read("t,x\n45352.5,1\n", "").assert_warned("a spreadsheet's dates");
    read("Frame,x\n1,1\n", "").assert_warned("`rate`");
    read("time_ms,x\n0,1\n", "").assert_warned("read in seconds");
    assert_eq!(read("index,s,x\n0,2,1\n1,2.5,1\n", "").dataset().trials[0].times, [0.0, 0.5]);
}

#[test]
fn faults_of_time_get_their_line() {
    for (text, keys, line, words) in [
        ("Title\nt,x\n0,1\n\n2,1\n1,1\n", "", 6, "`trial = "),
        ("r,t\na,1\nb,0\na,0.5\n", "trial = 'r'", 4, "backward here, by 0.5 s"),
        ("t,x\n0,1\n,2\n", "", 3, "has no time"),
        ("t,r\n0,1\n1,\n", "trial = 'r'", 3, "in no trial"),
        ("x (mm),y\n0,1\n", "", 1, "no unit of time"),
        ("x\n0\n1\n", "", 1, "`rate`"),
        ("name,x\nab,1\n", "", 2, "holds text"),
        ("t,x\n-1e308,1\n1e308,1\n", "", 3, "too large"),
        ("t,x\n12:30,1\n12:31,1\n", "", 2, "hours and minutes"),
        ("t,x\n1/2/2024 23:59:59,1\n2/2/2024 00:00:00,1\n", "", 3, "day or its month"),
    ] {
        read(text, keys).assert_refused("lab.csv", line, words);
    }
}

#[test]
fn faults_of_keys_get_their_line() {
    for (keys, line, words) in [
        ("tiem = 't'", 2, "did you mean `time`"),
        ("time = 't'\nrate = 1", 3, "cannot both"),
        ("rate = 0", 2, "above 0"),
        ("trial = 'runs'", 2, "did you mean `run`"),
        ("time = 0", 2, "a column's name"),
        ("time = 't'\ntrial = 't'", 3, "the same column"),
    ] {
        read("t,run\n0,1\n", keys).assert_refused("study.md", line, words);
    }
}
