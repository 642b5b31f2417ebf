"""One small table, as many programs and people would save it."""

import numpy as np
import pytest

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


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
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
        (CLEAN, {"error": "error", "truth": "n"}, "not both"),
        (CLEAN, {"saved_as": "utf-16"}, "encoding"),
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


def test_labels_in_another_encoding_stay_apart(read):
    assert len(read("m,n,error\né,10,1\nè,10,2\n", saved_as="cp1252", by="m")) == 2


def test_a_file_gives_the_verdict_of_its_numbers(read):
    n = np.repeat([100, 300, 2000, 6400], [700, 400, 500, 300])
    errors = np.random.default_rng(0).normal(size=n.size) / np.sqrt(n)
    text = "n,error\n" + "".join(f"{size},{error}\n" for size, error in zip(n, errors, strict=True))
    assert rc.judge(*read(text), "n^(-1/2)") == rc.judge(n, errors, "n^(-1/2)")
    with_failure = rc.judge(*read(text + "300,NA\n"), "n^(-1/2)")
    assert (with_failure.outcome, with_failure.failures) == ("inconclusive", 1)


def test_a_column_is_named_and_not_numbered():
    with pytest.raises(TypeError, match="as the header spells it, got 1"):
        rc.read_table("runs.csv", n=1)
