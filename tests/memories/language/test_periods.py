from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.times import events, past, periods, time_words

TODAY = date(2026, 6, 17)  # A Wednesday.

# What is meant, the likeliest first, and ways to ask. The year is 2026 unless it is given.
ASKED = {
    "06-17": """anything on tonight | today's agenda | What Is On Today
        | was steht heute morgen an | que tengo esta
        mañana | je fais quoi ajd | o q tenho hj | что у меня сегодня | 今晚有什么安排""",
    "06-18": """whats on tmrw? | Was ist morgen früh? | Morgen hab ich was vor, oder? | que tengo
        manana por la mañana | j'ai quoi demain | tenho algo amanha? | планы на завтра | 明天要干嘛
        | was hab ich tomorrow""",
    "06-16": """what did i do last night | wo war ich gestern morgen | que hice ayer | j'ai fait
        quoi hier | o que fiz ontem | что было вчера | 我昨天做了什么 | yesterday (2026-06-16)""",
    "06-19": """the day after tomorrow | ubermorgen | pasado manana | après-demain | depois de
        amanha | послезавтра | 后天呢 | do I see Anna Friday | que tengo el Viernes
        | what's on friday | this fri | was ist am Freitag | que tengo
        el viernes | j'ai quoi vendredi | tenho algo na sexta-feira? | что у меня в пятницу
        | 这周五有空吗 | Friday, June 19th | was ist am 19.6. | in 2 days | what's on the 19th?
        | что у меня 19-го""",
    "06-15": """day before yesterday | vorgestern | anteayer | avant-hier | anteontem | позавчера
        | 前天 | what did I do on monday | was habe ich am Montag gemacht | 两天前""",
    "06-14": """3 days ago | vor drei Tagen | hace tres dias | il y a 3 jours | há 3 dias
        | три дня назад | 三天前 | last sunday""",
    "06-22..06-28": """What's on next week? | next week's plans | nachste woche | la semana que
        viene | la próxima semana | la semaine pro | semana q vem | на следующей неделе
        | 下周有什么安排 | 下个星期 | через неделю""",
    "06-15..06-21": """this week | diese Woche | esta semana | cette semaine | nessa semana
        | на этой неделе | 本周""",
    "06-08..06-14": """last week | letzte woche | la semana pasada | la semaine dernière
        | semana passada | на прошлой неделе | 上周我去了哪里""",
    "06-29..07-05": """in two weeks | the week after next | in zwei Wochen | dentro de dos semanas
        | dans 2 semaines | daqui a duas semanas | через две недели | 两周后 | 下下周""",
    "06-20..06-21": """plans this weekend? | was mache ich am Wochenende | que hago el finde
        | ce week-end | o que tenho no fim de semana | что у меня на выходных | 周末有什么安排""",
    "06-13..06-14": """last weekend | what did I do at the weekend | el fin de semana pasado
        | le week-end dernier | 上周末""",
    "06-23": """tuesday next week | next week on tuesday | nächste Woche Dienstag | el martes de la
        semana que viene | mardi prochain | во вторник на следующей неделе | 下周二""",
    "06-19, 06-26": "next friday | nächsten Freitag | el próximo viernes",
    "06-22..06-24": "am I free between monday and wednesday | hay algo entre lunes y miércoles",
    "06-27..06-28, 06-20..06-21": "next weekend | nächstes Wochenende",
    "06-25": "a week from tomorrow | morgen in einer Woche",
    "07-01..07-31": """next month | nächsten Monat | el mes que viene | le mois prochain
        | mês que vem | в следующем месяце | 下个月 | what do i have in july""",
    "05-01..05-31": """what did I do in may | last month | was war im Mai | qué pasó en mayo
        | j'ai fait quoi en mai | o que aconteceu em maio | куда я ездил в мае | 我五月去了哪里""",
    "2027-05-01..2027-05-31": """what have I planned for May | where am I going in may | May next
        year | que voy a hacer en mayo | что будет в мае | 明年5月 | next May""",
    "05-01..05-31, 2027-05-01..2027-05-31": "in May | im mai | en mayo | em maio | в мае | 5月份",
    "2025-05-01..2025-05-31": """May 2025 | im Mai 2025 | en mayo de 2025 | mai 2025 | maio de 2025
        | в мае 2025 года | 2025年5月 | in may last year | 2025-05""",
    "2025-01-01..2025-12-31": """last year | in 2025 | letztes Jahr | el año pasado | l'an dernier
        | ano passado | в прошлом году | 去年""",
    "08-02": """what's on 2 August | aug 2nd, 2026 | Was ist am 2. August? | que hay el dos de
        agosto | le 2 aout 2026 | tenho algo dia 2/8? | что у меня второго августа | 8月2号有什么
        | 2026-08-02 | 02.08.2026 | is it the second of August""",
    "07-03..07-10": """am I free from 3 to 10 July | July 3-10, 2026 | was ist vom 3. bis 10. Juli
        | que hay del 3 al 10 de julio | что у меня с 3 по 10 июля | 2026年7月3日到10日
        | is it 3 July to 10 July""",
    "06-21..06-30": "by the end of the month | Ende Juni | a fin de mes | в конце июня | 月底",
    "06-17..06-27": "in the next 10 days | in den nächsten zehn Tagen | 未来十天",
    "04-01..06-17": "what's new since April | seit April",
}
NO_TIME = """may I ask something | this may take a while | step 2 may fail | we march on | the long
    march | April says hi | a gift for April | in April's car | tell June and May | Guten Morgen
    | ich jogge am Morgen | jeden Morgen | ich bin hier | corro por la mañana | hoy en día
    | hola Julio | на 1.5 часа | the first Wednesday | a las 8 de la mañana | Monday.com
    | can I learn Greek in 3 months | she left the next day | a budget for 2000 guests
    | I loved The Day After Tomorrow | who sang yesterday | is the Sunday Times any good
    | una entrada para Plácido Domingo | un libro para Julio | what does "gestern" mean
    | how do you say next week in Greek | I wasn't born yesterday | Schnee von gestern | 五月天的歌
    | life on Mars | I sat in the sun | I am 15 | every Monday | what do I do on mondays | los lunes
    | je nage le lundi | a segunda vez | toda sexta | по пятницам | среда разработки | Марта пришла
    | 每周一 | 看一下周围 | 以前天气很好 | 坐2号线 | why does date.today() fail | in 2000 words
    | add 1/2 cup | upgrade to 3.11.12 | black friday deals | on the 3rd floor | my last day at work
    | Rio de Janeiro | 31 February 2026 | learn Python in a day"""


def rows(listed):
    return [" ".join(text.split()) for text in listed.split("|")]


def spelt(period):
    ends = dict.fromkeys(str(day).removeprefix("2026-") for day in (period.first, period.last))
    return "..".join(ends)


def asked(text):
    return ", ".join(map(spelt, periods.asked_about(text, TODAY)))


@pytest.mark.parametrize(
    ("text", "meant"), [(text, meant) for meant, listed in ASKED.items() for text in rows(listed)]
)
def test_a_time_is_read(text, meant):
    assert asked(text) == meant


@pytest.mark.parametrize("text", rows(NO_TIME))
def test_a_look_alike_names_no_time(text):
    assert asked(text) == ""


def test_of_a_long_message_the_question_is_read_and_not_what_is_pasted():
    pasted = "Here is the report. Sales fell in May 2024. " * 200
    assert asked(f"{pasted} What's on tomorrow? {pasted} Thanks") == "06-18"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("User has a dentist appointment next Friday.", "06-19"),
        ("User flies to Rome on 3 July and returns on 10 July.", "07-03..07-10"),
        ("I moved to Leeds in March", "03-01..03-31"),
        ("I booked a cabin for the weekend", "06-20..06-21"),
        ("User's exam is in March", "2027-03-01..2027-03-31"),
        ("I ran a 10k yesterday (2026-01-04).", "01-04"),
        ("User has been vegan since 2019.", "2019-01-01..2019-12-31"),
        ("Ich ziehe nächsten Monat um", "07-01..07-31"),
        ("Mañana empiezo en Acme", "06-18"),
        ("J'ai déménagé en avril", "04-01..04-30"),
        ("Viajo para Lisboa na próxima terça", "06-23"),
        ("В субботу у меня экзамен", "06-20"),
        ("我下周五去上海", "06-26"),
        ("My visa ends on 25/12/2026", "12-25"),
        ("My visa ends on 3/4/2027", None),
        ("I swim every Monday and Thursday", None),
        ("User plays cards on Saturday evenings", None),
        ("User's father died in May 2021", "2021-05-01..2021-05-31"),
        ("User's lease runs out in April", "2027-04-01..2027-04-30"),
        ("I fly on Wednesday", "06-24"),
        ("My favourite song is Yesterday", None),
        ("We are in Peru from 10 June to 5 July", "06-10..07-05"),
        ("We are in Peru from 15 December to 10 January", "12-15..2027-01-10"),
        ("I work Monday to Friday", None),
        ("Rent is due on the 1st of the month", None),
        ("My sister April lives in York", None),
    ],
)
def test_a_statement_has_the_date_of_its_event(text, meant):
    event = events.told_of(text, TODAY)
    assert (event and spelt(event.period)) == meant
    assert not (event and event.yearly)


@pytest.mark.parametrize(
    "text",
    rows("""Ana's birthday is on 2 August | Ana was born on August 2, 1990 | Ana hat am 2. August
        Geburtstag | El cumpleaños de Ana es el 2 de agosto | Notre anniversaire est le 2 août
        | A Ana faz anos dia 2 de agosto | У Ани день рождения 2 августа | 安娜的生日是8月2日"""),
)
def test_a_birthday_is_yearly(text):
    event = events.told_of(text, TODAY)
    assert (event.yearly, event.period.first.month, event.period.first.day) == (True, 8, 2)


def test_a_birthday_party_is_not():
    assert not events.told_of("Ana's birthday party is on 2 August", TODAY).yearly


@pytest.mark.parametrize(
    "text",
    rows("""Where did I live before? | what was my old number | my previous job | where did i use
        to work | which car did I have before this one | where was I living before I moved to Oslo
        | where did Ana work previously? | remind me of my old address | Was I vegan before?
        | wo habe ich früher gewohnt | wie war meine alte Nummer | donde vivia antes | cuál era mi
        trabajo anterior | j'habitais où avant ? | c'était quoi mon ancien numéro | onde eu morava
        antes | qual era meu número antigo | где я жил раньше | какой у меня был старый номер
        | 我以前住在哪里 | 我的旧号码是多少"""),
)
def test_the_past_is_asked_about(text):
    assert past.is_asked_about(text)


@pytest.mark.parametrize(
    "text",
    rows("""before I go, where do I live? | my old car needs oil | what oil does my old car need?
        | what should I eat before a run | what did I do yesterday? | where did I park? | answer my
        previous question | have you seen this before? | did it work before? | I'm used to the cold,
        what coat fits? | what is this tool used to do? | who was the previous president?
        | what is my last name | where is my old laptop
        | what was I saying before? | I used to smoke and want a plan for running | soll ich früher
        aufstehen? | was ist mein altes Auto wert | qué como antes de correr | que manger avant le
        sport ? | o que comer antes do treino | как вставать раньше?
        | 睡觉以前吃什么 | 我老婆的电话是多少"""),
)
def test_an_ordinary_request_is_not_about_the_past(text):
    assert not past.is_asked_about(text)


WORDS = sorted({word for language in time_words.languages() for word in language.phrases.words})
DIGITS = ["0", "3", "29", "31", "999", "2026", "2/30", "0.0.00", "2026-13-45", "²", "٣", "may"]


@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(DIGITS) | st.text(max_size=3)), st.dates())
def test_any_words_on_any_day_can_be_read(words, today):
    text = " ".join(words)
    assert all(period.first <= period.last for period in periods.asked_about(text, today))
    event = events.told_of(text, today)
    assert event is None or event.period.first <= event.period.last
    assert past.is_asked_about(text) in (True, False)
