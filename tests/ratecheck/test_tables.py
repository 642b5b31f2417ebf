"""One small table, as many programs and people would save it."""

import base64
import sys

import numpy as np
import pandas as pd
import pytest
import rdata

import ratecheck as rc

SIZES, ERRORS = [500, 1000, 100000], [-0.25, np.nan, 1.5e-5]
CLEAN = "n,error\n500,-0.25\n1000,NA\n100000,0.000015\n"
SAVED = {
    "clean": CLEAN,
    "write.csv": '"","n","error"\n"1",500,-0.25\n"2",1000,NA\n"3",1e+05,1.5e-05\n',
    "write.csv2": '"";"n";"error"\n"1";500;-0,25\n"2";1000;NA\n"3";1e+05;1,5e-05\n',
    "write.table": '"n" "error"\n"1" 500 -0.25\n"2" 1000 NA\n"3" 1e+05 1.5e-05\n',
    "write.table, commas": '"n","error"\n"1",500,-0.25\n"2",1000,NA\n"3",1e+05,1.5e-05\n',
    "appended": '"","n","error"\n"1",500,-0.25\n"","n","error"\n"1",1000,NA\n"2",1e+05,1.5e-05\n',
    "Julia": "n\terror\n500.0\t-0.25\n1000.0\tmissing\n100000.0\t1.5f-5\n",
    "MATLAB": "N,Error\r\n500,-0.25\r\n1000,NaN\r\n100000,1.5e-05",
    "savetxt": "# n error\n5.0e+02 -2.5e-01\n1.0e+03 nan\n1.0e+05 1.5e-05\n",
    "aligned": "Error against n\n\n   n  error\n 500  -0.25\n1000     NA\n 1e5 1.5e-5\n",
    "Excel": '\ufeffRun 3,,\n N , ERROR,\n500,−0.25,\n,,\n"1,000",#DIV/0!,\n"100,000",1.5E-05,\n',
    "German Excel": "sep=;\nn;error\n500;-0,25\n1.000;\n100.000;0,000015\n",
    "spaces in numbers": "n;error\n500;-0,25\n1\u202f000;#N/A\n100 000;0,000 015\n",
    "footer": "rep,n,error\n1,500,-0.25\n2,1000,\n3,1e5,1.5e-5\nTotal,101500,-0.2\nMade in R\n",
    "estimate and truth": "Truth,n,Estimate\n1,500,0.75\nNA,1000,NA\n0,100000,0.000015\n",
    "comments": "n,error\n# 1,2,3,4\n500,-0.25\n# 900,7\n1000,NA\n100000,0.000015\n",
    "a note of two lines": 'n,error,note\n500,-0.25,"a, b\nc"\n\n1000,NA\n100000,0.000015,x',
    "subtotals": "rep,n,error\n1,500,-0.25\nSum,500,3\n2,1000,\n3,1e5,1.5e-5\nMean,9,1\nSD,9,1\n",
    "Markdown": "| n | error |\n|--:|--:|\n| 500 | -0.25 |\n| 1000 | NA |\n| 1e5 | 1.5e-5 |\n",
    "old line ends": CLEAN.replace("\n", "\r"),
    "n beside N": "N,n,error\n9,500,-0.25\n9,1000,NA\n9,100000,0.000015\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "runs.csv").write_bytes(text.encode(saved_as))
        return rc.read_table(tmp_path / "runs.csv", **options)

    return read


@pytest.mark.parametrize("style", SAVED)
def test_every_style_gives_the_same_numbers(read, style):
    np.testing.assert_array_equal(read(SAVED[style]), [SIZES, ERRORS])


@pytest.mark.parametrize("odd", ["", ",", "n,error", "# 5,6,7", "Saved in 2020", '"1,000",−1'])
def test_an_odd_line_is_understood_far_down_a_long_file(read, odd):
    rows = "100,0.5\n" * 300_000  # pandas parses 2^18 rows at a time
    n, errors = read(f"n,error\n{rows}{odd}\n400,0.25\n")
    tail = [[1000, -1]] * odd.endswith("−1") + [[400, 0.25]]
    assert np.column_stack([n, errors])[299_999:].tolist() == [[100, 0.5], *tail]


def save_workbook(frame, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Made on Monday"]).to_excel(book, sheet_name="about", header=False)
        frame.to_excel(book, sheet_name="runs", startrow=2, startcol=1, index=False)


SAVERS = {
    "runs.csv.gz": pd.DataFrame.to_csv,
    "runs.parquet": pd.DataFrame.to_parquet,
    "runs.xlsx": save_workbook,
    "runs.rds": lambda frame, path: rdata.write_rds(path, frame),
    "runs.RData": lambda frame, path: rdata.write_rda(path, {"a": 1, "b": frame}),
}
FRAME = pd.DataFrame({"method": ["01"] * 3, "n": SIZES, "error": ERRORS}).astype({"method": object})


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_numbers(tmp_path, name):
    SAVERS[name](FRAME, tmp_path / name)
    np.testing.assert_array_equal(
        rc.read_table(tmp_path / name, by="method")["01"], [SIZES, ERRORS]
    )
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(ValueError, match=r"damaged|can be read"):
        rc.read_table(tmp_path / name)


def test_a_data_frame_is_read_with_its_index_and_left_alone():
    frame = FRAME.convert_dtypes().set_index("n")
    np.testing.assert_array_equal(rc.read_table(frame), [SIZES, ERRORS])
    assert list(frame) == ["method", "error"]
    assert rc.read_table(FRAME.assign(fit=[[1], [2], [3]])).n.tolist() == SIZES
    with pytest.raises(ValueError, match="row 1 has 'True' in column 'error'"):
        rc.read_table(FRAME.assign(error=True))


def test_two_sheets_of_results_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as book:
        FRAME.to_excel(book, sheet_name="old")
        FRAME.assign(error=1.234).to_excel(book, sheet_name="new")
    with pytest.raises(ValueError, match="'old', 'new' each hold results"):
        rc.read_table(path)
    assert rc.read_table(path, sheet="new").errors.tolist() == [1.234] * 3


def test_an_r_file_may_hold_functions(tmp_path):
    """R wrote it: data.frame(n = 500, error = -0.25), with function() 1 as an attribute."""
    saved = (
        "H4sIAAAAAAAAA4vgYmBgYGZgYWVmYGYFMhlYQ0PcdC2AYsJADhMQ8wExo0O9AwMUgPn7L8C4LCA1jAwsDJwgzXmJ"
        "uanFQIYAWDNEkDEPJptaVJRfhK4lOSexGKYFJsiVkliSqJdWBDQNTTlnUX65HswWXpAtDUDiPxCgKeRIT81LLUos"
        "ARnADOT/BeJ/MOfbf4A5n+EfAICEHtICAQAA"
    )
    (tmp_path / "runs.rds").write_bytes(base64.b64decode(saved))
    np.testing.assert_array_equal(rc.read_table(tmp_path / "runs.rds"), [[500], [-0.25]])


def test_a_missing_reader_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(ImportError, match=r"ratecheck\[tables\]"):
        rc.read_table("runs.rds")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("rep,100,400\n1,1,3\nrep,100,400\n2,2,4\n", {}),
        ("100,400\n1,3\n100,400\n2,4\n", {}),
        ('"","X100","X400"\n"1",1,3\n"2",2,4\n', {}),
        ("X1e.02;X400\n1;3\n2;4\n", {}),
        ("n=100,n=400\n11,13\n12,14\n", {"truth": 10}),
        ("n100,n400,n900\n1,3,0\n2,4,0\n", {"error": ["n100", "n400"]}),
        ("ols_100,ols_400,knn_100\n1,3,0\n2,4,0\n", {"error": "ols_{n}"}),
    ],
)
def test_a_column_for_each_size(read, text, options):
    np.testing.assert_array_equal(read(text, **options), [[100, 100, 400, 400], [1, 2, 3, 4]])


def test_a_column_for_each_method(read):
    tables = read("n,d,ols,knn\n10,1,2,3\n10,2,4,5\n", estimate=["ols", "knn"], truth="1/2", by="d")
    errors = {name: table.errors.item() for name, table in tables.items()}
    assert errors == {"ols, d=1": 1.5, "knn, d=1": 2.5, "ols, d=2": 3.5, "knn, d=2": 4.5}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "the file is empty"),
        ("n,error\n", {}, "no rows"),
        ("500,0.1\n600,0.2\n", {}, "no header"),
        ("size,miss\n500,0.1\n", {}, "the file has 'size', 'miss'"),
        ("n,error,error\n500,0.1,0.2\n", {}, "2 columns"),
        ("n,error\n500,0.1\n\n500,about 2\n", {}, "line 4 has 'about 2'"),
        ("n,error\nNA,0.1\n", {}, "line 2.*sample size"),
        ("n,error\n500,0.1\n500\n", {}, "line 3 has 1 cells"),
        ("rep,n,error\n1,500,12,5\n2,500,13,5\n", {}, "line 2 has 4 cells"),
        ("n;error\n500;0,5\n500;0.5\n", {}, "line 3 has '0.5'"),
        ("n;error\n500;1,234\n", {}, "decimals or thousands"),
        ("n,error\n500,0.5\n1.000,0.5\n", {}, "decimals or thousands"),
        ("n,estimate,truth\n500,0.1,\n", {}, "true value"),
        ("m,n,error\na,500,0.1\n,500,0.1\n", {"by": "m"}, "line 3.*its group"),
        ('n,error,note\n100,0.1,ok\n400,0.05,"slow\n1600,9,ok\n6400,9,ok\n', {}, "line 3 opens"),
        ('n,error,note\n400,0.05,"slow\n1600,9,"slow\n6400,9,ok\n', {}, "line 2 opens"),
        ('n,note,error\n1,"a\nb",0.1\n2,c,oops\n', {}, "line 4 has 'oops'"),
        ("rep n error time\n1 500 0.1 3\n2 500 3\n", {}, "line 3 has 3 cells"),
        ("n,error\n500,0.1\n500\n500,1,5\n", {}, "line 3 has 1 cells"),
        ("n,error\n500,0.1\n500,1 2\n", {}, "line 3 has '1 2'"),
        ("n,error\n500,0.1\n500,0.1 (0.2)\n", {}, r"line 3 has '0\.1 \(0\.2\)'"),
        ("m,n,error\nols,5,1\nOLS.,5,1\nols,5,2\n", {"by": "m"}, "line 3.*other rows have 'ols'"),
        ("error,n\nInf\nerror,n\n0.1,500\n", {}, "line 2 has 1 cells"),
        ("n,error\n500,FALSE\n", {}, "line 2 has 'FALSE'"),
        ("n,estimate,truth,error\n500,1.5,1,0\n", {}, "'error' and 'estimate' contradict"),
        ("n,estimate,truth,error\n500,1.5,1,none of it\n", {}, "contradict"),
        ("n,estimate,error\n500,1.5,0\n", {}, "flag for failure"),
        ("n,mse\n500,0.1\n500,0.2\n", {"error": "mse"}, "squared errors"),
        ("n,rmse\n500,0.1\n900,0.2\n", {}, "this is a summary.*judge_table"),
        ("n,estimate\n500,0.1\n", {}, "no header has"),
        (CLEAN, {"error": "error", "truth": "n"}, "not both"),
        (CLEAN, {"saved_as": "utf-16"}, "not UTF-8 text.*`encoding`"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_options_settle_what_the_file_does_not_show(read):
    assert read("n;error\n500;1,234\n", decimal=",").errors == [1.234]
    assert read("n;error\n500;1,234\n", decimal=".").errors == [1234]
    assert read(CLEAN, saved_as="utf-16", encoding="utf-16").n.tolist() == SIZES
    named = read("sample.size,fit,m,error\n50,3,1,9\n", n="Sample size", estimate="fit", truth="m")
    assert (named.n, named.errors) == ([50], [2])


def test_groups_keep_their_own_rows(read):
    text = "method,d,n,error\nmean,1,10,1\nk nn,1,10,2\n k\u00a0nn ,2,20,3\nmean,1,20,4\n"
    errors = {name: table.errors.tolist() for name, table in read(text, by="Method").items()}
    assert errors == {"mean": [1, 4], "k nn": [2, 3]}
    assert list(read(text, by=["method", "d"]))[-1] == "method=k nn, d=2"


def test_labels_stay_as_they_are_spelt(read):
    labels = ["01", "1", "1.0", "NA", "None", "#2"]
    assert list(read("m,n,error\n" + "".join(f"{m},10,1\n" for m in labels), by="m")) == labels


def test_a_rounded_or_absolute_error_does_not_contradict_the_estimate(read):
    table = read("n,estimate,truth,error\n10,0.8766,1,0.12\n10,NA,1,NA\n")
    np.testing.assert_array_equal(table.errors, [0.12, np.nan])


def test_labels_in_another_encoding_stay_apart(read):
    assert len(read("m,n,error\né,10,1\nè,10,2\n", saved_as="cp1252", by="m")) == 2


def test_a_file_gives_the_verdict_of_its_numbers(read):
    n = np.repeat([100, 300, 2000, 6400], [700, 400, 500, 300])
    errors = np.random.default_rng(0).normal(size=n.size) / np.sqrt(n)
    errors = errors.round(12)  # before 3.1, pandas may round the 17th digit otherwise than Python
    text = "n,error\n" + "".join(f"{size},{error}\n" for size, error in zip(n, errors, strict=True))
    assert rc.judge(*read(text), "n^(-1/2)") == rc.judge(n, errors, "n^(-1/2)")
    with_failure = rc.judge(*read(text + "300,NA\n"), "n^(-1/2)")
    assert (with_failure.outcome, with_failure.failures) == ("inconclusive", 1)


def test_a_column_is_named_and_not_numbered():
    with pytest.raises(TypeError, match="as the header spells it, got 1"):
        rc.read_table("runs.csv", n=1)
