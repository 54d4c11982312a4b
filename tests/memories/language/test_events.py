from datetime import date

import pytest

from memories.language.times import events, periods
from tests.memories.language.test_periods import rows, spelt

TODAY = date(2026, 12, 16)  # A Wednesday.

# The year is 2026 unless it is given.
ARRANGED = {
    "12-18": """My dentist appointment was moved to Friday | i rescheduled the dentist to friday
        | the call got pushed back from Thursday to Friday | it was put off until Friday
        | I promised to visit mum on Friday | Meine Prüfung wurde auf Freitag verschoben
        | der Termin wurde von Donnerstag auf Freitag verlegt | La reunión se movió al viernes
        | mon rdv a été déplacé à vendredi | A reunião foi adiada para sexta
        | Встречу перенесли на пятницу | встречу перенесли с четверга на пятницу | 会议改到周五了
        | 会议从周四推迟到周五了 | the doctor said to come back on Friday""",
    "2027-01-04": """I got a new job, starting 4 January | I got a job that starts on 4 January
        | just found out my exam is on jan 4th | I was invited to a wedding on 4 January
        | hab einen neuen Job ab dem 4. Januar bekommen | Me invitaron a una boda el 4 de enero
        | conseguí trabajo, empiezo el 4 de enero | j'ai trouvé un poste à partir du 4 janvier
        | fui convidado para um casamento dia 4 de janeiro | нашел работу, выхожу 4 января
        | меня пригласили на свадьбу 4 января | 我找到了新工作，1月4日入职""",
    "2027-03-05": """I bought tickets for the concert on 5 March | got Coldplay tickets for 5 March
        | Ich habe Karten für das Konzert am 5. März gekauft | Compré entradas para el concierto del
        5 de marzo | J'ai acheté des billets pour le concert du 5 mars | Comprei passagens para 5 de
        março | купил билеты на 5 марта | 我买了3月5号的票""",
    "2027-04-01..2027-04-30": """I signed up for a marathon in April | The wedding has been
        postponed until April | I accepted a job starting in April | Ich habe mich für den Marathon
        im April angemeldet | me inscribí en un maratón en abril | je me suis inscrit à un marathon
        en avril | me inscrevi na maratona em abril | 我报名了四月的马拉松
        | my exam was moved to April""",
}
DONE = {
    "12-11": """I moved the sofa on Friday | I bought tickets on Friday | On Friday I signed up for
        a gym | I bought a guitar at the concert on Friday | I bought it for her on Friday
        | I got a parking ticket for nothing on Friday | I had tickets for the play on Friday but
        missed it | Ich habe am Freitag Karten gekauft | ich war am Freitag zum Essen eingeladen
        | compré las entradas el viernes | j'ai acheté des billets vendredi | comprei os ingressos
        na sexta | в пятницу купил билеты на концерт | 我周五买了票 | 我周五到了北京
        | I got sick and was in bed until Friday | 我在周五改了密码""",
    "03-01..03-31": """I moved to Leeds in March | I like the flat that I moved to in March
        | I got a new job in March | I was invited to a wedding in March and it was lovely
        | I changed to a new bank in March | Ich bin im März nach Köln gezogen | me mudé a Lima en
        marzo | cambié de trabajo en marzo | j'ai changé de travail en mars | mudei para o Porto em
        março | я переехал в Казань в марте | 我三月换了工作""",
    "03-01..06-30": """I lived in Rome from March to June and then moved
        | I moved in with Tom from March to June""",
    "11-01..11-30": "I signed up for the gym in November | I bought a pass for November",
}
RANGES = {
    "12-21..12-27": """Ich bin vom 21.12. bis 27.12. im Urlaub | ich bin 21.-27.12. weg
        | hab 21.12.-27.12. frei | frei vom 21.12. bis zum 27.12.2026
        | Je suis en vacances du 21/12 au 27/12
        | congés du 21 au 27/12 | Estoy de vacaciones del 21/12 al 27/12 | Estou de férias de 21/12
        a 27/12 | Я в отпуске с 21.12 по 27.12 | я в отпуске с 21 декабря по 27 декабря
        | estoy fuera desde el 21 de diciembre hasta el 27 de diciembre
        | I'm off from 12/21 to 12/27 | 我12月21日到27日休假""",
    "12-28..2027-01-03": "Ich bin vom 28.12. bis 3.1. im Urlaub | я в отпуске с 28.12 по 03.01",
    "12-14..12-27": "Ich bin vom 14.12. bis 27.12. im Urlaub | I'm away for two weeks from 14 Dec",
    "2027-03-21..2027-03-27": "Ich bin vom 21. bis 27.3. im Urlaub",
    "12-16..2027-01-10": """I'm on leave until 10 January | Ich bin bis zum 10.1. im Urlaub
        | estoy de baja hasta el 10 de enero | je suis en congé jusqu'au 10/01 | estou de férias até
        10 de janeiro | я в отпуске до 10 января | я в отпуске до 10.01 | 我休假到1月10日""",
    "12-21..2027-01-03": """I'm in Rome for two weeks from 21 December | away from 21 December for 2
        weeks | Ich bin ab dem 21.12. für zwei Wochen weg | ich bin für zwei Wochen ab 21. Dezember
        weg | estoy en Roma dos semanas a partir del 21 de diciembre | je pars pour deux semaines à
        partir du 21 décembre | viajo por duas semanas a partir de 21 de dezembro | я уезжаю на две
        недели с 21 декабря | 我从12月21日起休假两周""",
    "2031-05-01..2031-05-31": "My passport is valid until May 2031",
    "12-10": "I was on leave until 10 December",
    "12-24": "the test is a week from tomorrow | it is booked for a week from tomorrow",
}
NO_DATE = """Vivo en la calle 5 de Mayo | vivo en la avenida 2 de abril | Я живу на улице 8 Марта
    | Moro na Avenida 9 de Julho | j'habite rue du 8 Mai 1945 | Ich wohne in der Straße des 17. Juni
    | I live at 12 May Street | 我住在中山路5号 | Mi hermano Domingo vive en Lima
    | Mein Chef ist Herr Freitag | I upgraded from 3.10 to 3.12 | Ich nutze Python 3.10 bis 3.12
    | I swim every Monday for two months | I lived there for two years
    | I changed my name to June | ich schlafe von 22.30 bis 06.10"""


def cases(*tables):
    meanings = [pair for table in tables for pair in table.items()]
    return [(text, meant) for meant, listed in meanings for text in rows(listed)]


@pytest.mark.parametrize(("text", "meant"), cases(ARRANGED, DONE))
def test_what_was_arranged_is_ahead_and_what_was_done_is_not(text, meant):
    assert spelt(events.told_of(text, TODAY).period) == meant


@pytest.mark.parametrize(("text", "meant"), cases(RANGES))
def test_a_stretch_has_both_its_ends(text, meant):
    assert spelt(events.told_of(text, TODAY).period) == meant


@pytest.mark.parametrize(
    "text",
    rows("""was ist vom 21.12. bis 27.12.? | j'ai quoi du 21/12 au 27/12 | que tengo del 21/12 al
        27/12 | что у меня с 21.12 по 27.12"""),
)
def test_a_range_in_digits_can_be_asked_about(text):
    assert list(map(spelt, periods.asked_about(text, TODAY))) == ["12-21..12-27"]


@pytest.mark.parametrize("text", rows(NO_DATE))
def test_an_address_a_name_or_a_version_is_no_date(text):
    assert events.told_of(text, TODAY) is None
