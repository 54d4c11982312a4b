import pytest

from memories.language.times import past
from tests.memories.language.test_periods import rows

ABOUT_THE_PAST = """where did I live in 2020? | where did i work last year | where was I living 5
    years ago | Before I moved to York, where did I live? | back in 2019, what car did i have
    | my old number, what was it? | I used to live in Leeds, right? | remind me, my previous job?
    | I need to fill in a form, what was my previous address? | can you tell me where i used to live
    | what was my old home address | hi, whats my old e-mail | did I use to smoke?
    | where did I live before, was it Berlin? | i forgot so what was my old postcode
    | Wo habe ich gewohnt, bevor ich nach Köln gezogen bin? | wo hab ich 2020 gewohnt
    | weißt du noch, wo ich früher gearbeitet habe? | meine alte Nummer, wie war die nochmal?
    | wo habe ich vor New York gelebt | donde vivia en 2020 | dónde solía trabajar
    | antes de mudarme, ¿dónde vivía? | mi trabajo anterior | j'habitais où en 2020 ?
    | avant de déménager, j'habitais où ? | mon ancien numéro, c'était quoi déjà ?
    | onde eu morava em 2020? | antes de me mudar, onde eu morava? | onde eu costumava trabalhar
    | где я жил до Москвы? | где я работала до яндекса | напомни, где я жил в 2020 году
    | до Казани я жил где? | где я жил до того, как переехал? | 搬家前我住在哪里？
    | 搬家前，我住在哪里？ | 2020年我住在哪里 | 换工作之前我在哪里上班 | 来北京前我住哪
    | 我以前的地址，是什么？ | what was my old uk number"""
ORDINARY = """I used to be shy, can you recommend a bar near me? | I used to run, any running clubs
    where I live? | What is the address of my old friend Tom? | i used to run any clubs near me?
    | I used to run. Any clubs near me? | i used to live abroad whats the weather where i live
    | I used to drive, how do I get a bus pass? | which club is near me, I used to run?
    | I used to live where it rains, is my town dry? | what's my old friend's number
    | whats a good bar near me since i used to be shy? | My previous job sucked. Where do I live?
    | my previous flat was damp, is my area humid? | what's my address, I told you before?
    | I've never done this before, where was my tax office? | where will I live in 2030?
    | who won the cup in 2020? | I lived abroad in 2020, what's my address?
    | what is the address of my former colleague Ann | what's the number of my last order
    | Ich war früher Raucher, welcher Sport passt zu mir? | früher hatte ich ein Auto, wo ist mein
    Bahnhof? | wie lautet die Adresse meiner alten Freundin | Antes vivía solo, ¿dónde hay un bar?
    | solía correr, ¿hay algún club cerca? | cuál es la dirección de mi viejo amigo Tomás
    | avant j'étais timide, tu connais un bar près de chez moi ? | quelle est l'adresse de mon vieux
    copain | eu costumava correr, tem algum clube onde eu moro? | qual é o endereço do meu velho
    amigo | Раньше я был стеснительным, какой бар рядом? | какой адрес у моего старого друга
    | я работал до вечера, что приготовить? | сколько я вчера работал до обеда
    | 我以前很害羞，附近有什么酒吧？ | 我之前没做过饭，今晚吃什么？ | 我以前很胖
    | 我以前跑步现在住的地方有什么俱乐部 | 搬家前我要准备什么 | 我的老朋友的地址是什么
    | whats my old friends address | 我老妈电话是多少 | я раньше жил в Москве где тут бар
    | what did I say earlier about where I live? | 目前我住在哪里 | 2030年我会住在哪里"""


@pytest.mark.parametrize("text", rows(ABOUT_THE_PAST))
def test_a_cue_in_the_clause_that_asks_counts(text):
    assert past.is_asked_about(text)


@pytest.mark.parametrize("text", rows(ORDINARY))
def test_a_cue_about_something_else_does_not(text):
    assert not past.is_asked_about(text)
