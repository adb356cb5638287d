"""Tables and matrices as users have them: each is read rightly, and says what was done to it."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bisub import InputError
from bisub.siting import Network, choose_sites, read_network


@pytest.fixture
def read(tmp_path):
    def read(text, **reading):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n") + "\n")
        return read_network(tmp_path / "t.csv", **reading)

    return read


def best_site(network, **job):
    best = choose_sites(network, 1, **job)
    return best.sites[0].site, best.value


def note_with(network, override):
    (note,) = [note for note in network.notes if note.override == override]
    return note


@pytest.mark.parametrize(
    ("heading", "part"),
    [
        *[
            (h, "weight")
            for h in ("Demand (units)", "Population 2020", "annual_demand_kg", "Weights")
        ],
        *[(h, "distance") for h in ("Distance (km)", "drive_time_min", "Time [s]", "DriveTime")],
        *[(h, "cost") for h in ("Cost ($)", "fixed_cost_usd", "Site cost (k EUR)")],
    ],
)
def test_a_heading_is_known_with_its_unit(read, heading, part):
    given = {} if part == "distance" else {"distance": "none"}
    assert read(f"Site No.,Customers,{heading} / A,x,1", **given).columns[part] == heading


def test_an_unused_column_is_named_with_the_argument_that_would_use_it(read):
    network = read("site,client,distance,homes,colour / A,x,1,5,red / A,y,2,7,red / B,x,3,5,tan")
    assert [(note.column, note.override) for note in network.notes] == [
        ("homes", "`weight='homes'`"),
        ("colour", None),
    ]


@pytest.mark.parametrize(("no", "yes"), [("False", "TRUE"), ("no", "Yes"), ("0", "1")])
def test_a_false_row_is_no_cover(read, no, yes):
    rows = f"A,x,{no} / A,y,{no} / A,z,{no} / B,x,{yes} / B,y,{yes}"
    network = read(f"site,client,covered / {rows}")
    assert best_site(network) == ("B", 2) and len(network.clients) == 3
    assert note_with(network, "`covered='none'`").lines == (2, 3, 4)
    with pytest.raises(InputError, match="Give `covered` with one of 'ok'"):
        read(f"site,client,ok / {rows}")


def test_a_column_of_times_is_the_distance_or_is_asked_about(read):
    rows = "A,x,0:15 / A,y,1:30 / B,x,0:10 / B,y,0:12"
    assert best_site(read(f"site,client,drive / {rows}"))[0] == "B"
    for text in (rows, "A,x,15 min / A,y,1 h 30 / B,x,1 h / B,y,12 min"):
        with pytest.raises(InputError, match="Give `distance`"):
            read(f"site,client,trip / {text}")


def test_a_site_named_once_above_its_clients(read):
    text = "site,type,client,distance / A,big,x,1 / ,,y,9 / B,big,x,4 / ,,y,4"
    assert best_site(network := read(text)) == ("B", 8)
    assert note_with(network, "`blank_site='unserved'`").lines == (3, 5)


def test_blank_sites_that_could_mean_either_are_asked_about(read):
    text = "site,client,distance / A,x,1 / ,y,9 / B,z,4"
    with pytest.raises(InputError, match=r"line 3.*`blank_site='above'`"):
        read(text)
    assert best_site(read(text, blank_site="above"), unserved=20) == ("A", 30)
    assert best_site(read(text, blank_site="unserved"), unserved=20) == ("A", 30)
    assert read(text, blank_site="unserved").missing_pairs == 4


@pytest.mark.parametrize("blank", ["", "NULL", "NA"])
def test_a_row_without_a_site_is_named_as_the_unserved_impact(read, blank):
    network = read(f"scenario,sensor,impact / 1,a,2 / 1,{blank},10 / 2,b,1 / 2,{blank},4")
    assert best_site(network) == ("a", 3) and network.sites == ["a", "b"]
    assert note_with(network, "`blank_site='above'`").lines == (3, 5)


def test_spellings_of_one_name_are_joined(read):
    text = "site,client / Old Mill,x / Old Mill,y / old  mill,z / B,X / B,w"
    network = read(text)
    assert best_site(network) == ("Old Mill", 3) and len(network.clients) == 4
    assert [note.lines for note in network.notes] == [(4,), (5,)]
    assert best_site(network, keep=["b"]) == ("B", 2)
    assert len(read(text, exact_names=True).sites) == 3


def test_spellings_with_rows_for_one_client_are_two_sites(read):
    network = read("site,client,distance / a,x,5 / A,x,2")
    assert best_site(network) == ("A", 2) and "kept apart" in network.notes[0].message


def test_a_repeated_pair_is_named_and_its_least_distance_counts(read):
    network = read("site,client,distance / A,x,5 / B,x,3 / A,x,2")
    assert best_site(network) == ("A", 2) and network.notes[0].lines == (4,)


@pytest.mark.parametrize("names", ["PQRST", range(5), [10115, 20095, 50667, 60311, 80331]])
def test_a_place_serves_itself(read, names):
    rows = [f"{a},{b},{5 * abs(i - j)}" for (i, a), (j, b) in permutations(enumerate(names), 2)]
    text = " / ".join(["site,client,distance", *rows])
    network = read(text)
    assert choose_sites(network, 2).value == 15 and network.missing_pairs == 0
    assert "itself" in note_with(network, "`same_places=False`").message
    assert choose_sites(read(text, same_places=False), 2).value == 30


def test_numbers_that_merely_coincide_are_not_one_place(read):
    rows = "1,2,7 / 1,3,4 / 2,1,1 / 3,3,0 / 2,4,9"
    for headings in ("site,client,distance", "sensor,scenario,impact"):
        assert len(read(f"{headings} / {rows}").option) == 5
    assert note_with(read(f"site,client,distance / {rows}"), "`same_places=True`")
    assert len(read(f"site,client,distance / {rows}", same_places=True).option) == 7


def test_an_infinite_distance_is_no_link(read):
    network = read("site,client,distance / A,x,1 / A,y,inf / B,x,4 / B,y,4")
    assert best_site(network) == ("B", 8) and network.missing_pairs == 1
    assert network.notes[0].lines == (3,)
    assert best_site(network, unserved=5) == ("A", 6)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame(library):
    columns = {"site": list("aabb"), "client": [1, 2, 1, 2], "distance": [1.0, np.inf, 4.0, 4.0]}
    assert best_site(read_network(pytest.importorskip(library).DataFrame(columns))) == ("b", 8)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "lil", "dok", "bsr"])
def test_a_stored_zero_is_a_link_and_an_absent_entry_is_not(layout, kind):
    entries = [1, 0, 4, 4, 1], ([0, 1, 1, 1, 2], [0, 0, 1, 2, 2])
    matrix = getattr(sparse, f"coo_{kind}")(entries).asformat(layout)
    assert best_site(Network.from_matrix(matrix)) == (1, 8) and matrix.nnz == 5


def test_other_forms_of_a_matrix_with_a_missing_pair():
    dense = np.array([[1, 0], [4, 4]])
    for matrix in [
        np.where(dense, dense, np.inf),
        pd.DataFrame(np.where(dense, dense, np.inf)),
        np.ma.masked_equal(dense, 0),
        sparse.dia_array(dense),
        sparse.bsr_array(dense, blocksize=(2, 2)),
    ]:
        assert best_site(Network.from_matrix(matrix)) == (1, 8)


def test_a_sparse_matrix_between_places_has_lost_its_zero_diagonal():
    along = np.arange(5) * 5
    matrix = sparse.csr_array(abs(along[:, None] - along))
    assert choose_sites(Network.from_matrix(matrix), 2).value == 15


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, np.nan]], r"\[0, 1\] is nan"),
        (sparse.csr_array([[0, -1]]), r"\[0, 1\] is -1"),
        ([1, 2], "2-dimensional"),
        ([[1, 2], [3]], "regular shape"),
        (np.broadcast_to(1.0, (10**6, 10**6)), "GB of memory"),
        (sparse.coo_array((10, 10**12)), "GB of memory"),
    ],
)
def test_a_bad_matrix_names_its_fault(matrix, message):
    with pytest.raises(InputError, match=message):
        Network.from_matrix(matrix)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"k": 1}, "2 sites are kept, but k is 1"),
        ({"k": {"big": 1}}, "2 sites are kept of type 'big', but k for that type is 1"),
        ({"budget": 6}, "2 sites are kept at a cost of 7, but the budget is 6"),
        ({"k": 2, "exclude": ["B"]}, "'B' is both kept and excluded"),
    ],
)
def test_kept_sites_that_break_a_limit(read, job, message):
    network = read("site,type,client,cost / A,big,x,3 / B,big,y,4 / C,small,y,1")
    with pytest.raises(InputError, match=message):
        choose_sites(network, keep=["A", "B"], **job)
