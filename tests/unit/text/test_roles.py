import pytest

from memex_harness.text.roles import swapped_roles


@pytest.mark.parametrize(
    ("claim", "evidence", "parties"),
    [
        ("Tom Orrin hauled Ann Quill ashore", "Ann Quill hauled Tom Orrin ashore.", ("Tom Orrin", "Ann Quill")),
        ("The dog bit the miller", "The miller bit the dog.", ("dog", "miller")),
        ("顾长庚把苏三娘救出雪坑", "那天，苏三娘把顾长庚救出雪坑。", ("顾长庚", "苏三娘")),
    ],
)
def test_two_parties_that_have_changed_places(claim, evidence, parties):
    assert swapped_roles(claim, evidence) == parties


def test_two_clauses_that_have_exchanged_their_subjects():
    assert swapped_roles("The boys rowed, while the girls steered", "The girls rowed, and the boys steered.")


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The dog bit the miller", "The dog bit the miller."),
        ("The dog bit the miller", "The miller was bit by the dog."),
        ("Orrin and Quill kept the light", "Quill and Orrin kept the light."),
        ("Orrin kept the light and Quill kept the log", "Quill kept the log and Orrin kept the light."),
        ("顾长庚和苏三娘翻过垭口", "苏三娘和顾长庚翻过垭口。"),
        ("顾长庚被苏三娘救出雪坑", "苏三娘把顾长庚救出雪坑。"),
        ("", ""),
    ],
)
def test_another_order_with_the_same_roles(claim, evidence):
    assert swapped_roles(claim, evidence) is None
