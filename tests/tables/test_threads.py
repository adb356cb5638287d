import pyarrow as pa
import pyarrow.csv

from bisub.core.runtime import call_limits


def test_arrow_reads_on_no_more_threads_than_are_allowed(read, monkeypatch):
    asked, read_csv = [], pyarrow.csv.read_csv

    def recorded(data, options, *others):
        asked.append(options.use_threads)
        return read_csv(data, options, *others)

    monkeypatch.setattr(pyarrow.csv, "read_csv", recorded)
    monkeypatch.setattr(pa, "cpu_count", lambda: 4)
    monkeypatch.setattr("bisub.tables.read.delimited._BLOCK", 1)
    for threads in (2, 4):
        with call_limits(threads):
            assert len(read("a,b\n" + "1,2\n" * 6000)) == 6000
    assert asked == [False, True]
