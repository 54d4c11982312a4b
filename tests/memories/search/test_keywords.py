"""Keyword search in the languages that join other words to a noun."""

import pytest

from memories.language import roots, words
from memories.models import Memory
from memories.search import indexing

FAMILIES = [
    "kedi kedim kedimin kediler kedisi KEDİ",
    "araba arabam arabamı arabayla arabasının",
    "köpek köpeğim köpeğimin kopegimin KÖPEĞİ",
    "kitap kitabı kitaplarımızdan kitapta",
    "ev evim evde evimizdeki",
    "arkadaş arkadaşım arkadaşıyla",
    "oğul oğlum oğluma",
    "İstanbul İstanbul'da ISTANBUL istanbulda İstanbul’un",
    "Isparta ISPARTA ısparta Isparta'ya",
    "ilaç ilacı İLAÇLARIM",
    "سيارة سيارتي السيارة بالسيارة للسيارة وسيارتي سَيَّارَة سيـــارة سياره وبسيارتها",
    "قطة قطتي القطة والقطة لقطتي",
    "بيت البيت بيتي بيتنا وبيتي",
    "أحمد احمد لأحمد وأحمد",
    "مستشفى مستشفي المستشفى",
    "أم أمي لأمي الأم",
    "والد والدي الوالد لوالدي",
    "차 차를 차가 차는 차로 차에서는 차예요",
    "집 집이 집에 집은 집으로 집에서 집입니다",
    "개 개를 개와 개한테 개들이",
]


def shared(request, content):
    held = indexing.keywords(Memory(content=content))
    return set(indexing.asked_for(request)) & set(held)


@pytest.mark.parametrize("family", FAMILIES, ids=range(len(FAMILIES)))
def test_each_form_finds_the_others(family):
    forms = family.split()
    for form in forms:
        content = form
        if words.fold(form)[0] < "\u0600":
            content = f"Bu bir {form}"
        assert [asked for asked in forms if not shared(asked, content)] == [], form


@pytest.mark.parametrize(
    ("asked", "content"),
    [
        ("kedi", "Kedimin ismi Pamuk"),
        ("kedimin ismi neydi", "Evde kedi var, ismi Pamuk"),
        ("What should I see in Diyarbakir?", "User was born in Diyarbakır."),
    ],
)
def test_a_text_need_not_show_its_language(asked, content):
    assert shared(asked, content)


@pytest.mark.parametrize(
    ("asked", "content"),
    [
        ("Bu akşam için bir film öner", "Benim için bir sorun değil"),
        ("Ankara'ya nasıl gidilir?", "Kızım Bursa'ya taşındı"),
        ("ما هي عاصمة فرنسا في أوروبا", "هي تعمل في البنك"),
        ("بنك", "بنتي"),
        ("나는 사과를 먹는다", "나는 서울에 사는 학생"),
        ("오이", "오는 길"),
        ("개가", "3개를"),
        ("tea", "User is on a team"),
    ],
)
def test_unrelated_texts_share_no_keyword(asked, content):
    assert not shared(asked, content)


@pytest.mark.parametrize(
    "content",
    [
        "User is on the data team.",
        "Vegan ice cream",
        "Ben and Kim live in İzmir.",
        "Ich wohne in Ulm.",
    ],
)
def test_other_languages_get_no_roots(content):
    assert roots.of_memory(content) == []
    assert roots.idle_stems(content) == set()


@pytest.mark.parametrize(
    ("asked", "word", "contents"),
    [
        (
            "Kedimin adı neydi?",
            "kedisi",
            ["Pamuk adında bir kedim var", "İstanbul'da yaşıyorum", "Fıstığa alerjim var"],
        ),
        ("ما لون سَيَّارَتي؟", "السيارة", ["اشتريت سيارة حمراء", "أعيش في عمّان", "ابنتي تدرس الطب"]),
        ("내 차는 무슨 색이야?", "차는", ["빨간 차를 샀어요", "집이 부산에 있어요", "개를 키워요"]),
    ],
    ids=["Turkish", "Arabic", "Korean"],
)
def test_recall_and_the_list_find_a_memory_by_its_keyword(owner, asked, word, contents):
    owner.add_all([{"content": content} for content in contents])
    assert owner.recalled(asked)[0] == contents[0]
    assert owner.contents(q=word)[0] == contents[0]

    # With no vector to go by.
    Memory.objects.update(embedder="another", recall_embedder="another")
    assert owner.contents(q=word) == contents[:1]
