// The words of each way to write hours. dialect.ts says what the lists mean.
import { type Dialect, dialect, type Phrases, type Words } from './dialect.js';

export const OPEN_STREET_MAP = dialect({
  week: 'mo | tu | we | th | fr | sa | su',
  months: 'jan | feb | mar | apr | may | jun | jul | aug | sep | oct | nov | dec',
  holidays: 'ph',
  someDays: 'sh',
  easterSunday: 'easter',
  to: '-',
  comma: ',',
  stop: ';',
  closed: 'off closed',
  allDay: '24/7',
  onward: '+',
  unsaid: 'unknown sunrise sunset dawn dusk',
  filler: 'open :',
});

const SIGNS: Phrases = {
  to: '- ~ -- →',
  and: '& / 、',
  comma: ', /_',
  stop: '; | \n · • 。 <br> <br/> <br_/>',
  allDay: '24/7 24x7 24h/24 24/24',
  onward: '+',
  am: 'am a.m. a.m',
  pm: 'pm p.m. p.m',
  hourUnit: 'h',
  filler: `: . ( ) [ ] { } ' " 【 】`,
};

const ENGLISH: Words = {
  clock: 12,
  week: `m mo mon monday mondays | tu tue tues tuesday tuesdays | w we wed weds wednesday wednesdays |\
    th thu thur thurs thursday thursdays | f fr fri friday fridays | sa sat saturday saturdays |\
    su sun sunday sundays`,
  months: `jan january | feb february | mar march | apr april | may | jun june | jul july | aug august |\
    sep sept september | oct october | nov november | dec december`,
  ordinals: 'first 1st | second 2nd | third 3rd | fourth 4th | fifth 5th | last',
  everyDay: 'daily everyday every_day all_week 7_days 7_days_a_week seven_days_a_week',
  weekdays: 'weekday weekdays',
  weekend: 'weekend weekends',
  holidays: `ph holiday holidays public_holiday public_holidays bank_holiday bank_holidays national_holidays\
    federal_holidays statutory_holidays`,
  someDays: 'sh school_holidays term_time summer winter every_other every_second alternate',
  christmasEve: 'christmas_eve xmas_eve',
  christmasDay: 'christmas_day xmas_day',
  christmas: 'christmas xmas',
  boxingDay: 'boxing_day',
  newYearsEve: "new_year's_eve new_years_eve",
  newYearsDay: "new_year's_day new_years_day new_year's new_years new_year",
  lunarNewYear: 'chinese_new_year lunar_new_year',
  goodFriday: 'good_friday',
  easterSunday: 'easter_sunday easter_day',
  easterMonday: 'easter_monday',
  easter: 'easter',
  thanksgiving: 'thanksgiving thanksgiving_day',
  to: 'to till til until thru through',
  and: 'and',
  except: 'except excluding',
  closed: 'closed off x closed_all_day',
  allDay: 'always_open 24_hours_a_day 24_hrs_a_day 24_hours_per_day',
  onward: 'late close closing onward onwards',
  unsaid: 'by_appointment appointment by_arrangement varies call unknown sunrise sunset dawn dusk',
  am: 'a',
  pm: 'p',
  morning: 'morning mornings',
  afternoon: 'afternoon afternoons',
  evening: 'evening evenings',
  lastOrder: 'last_order last_orders last_entry last_admission',
  hourUnit: 'hr hrs hour hours',
  noon: 'noon midday 12_noon 12noon',
  midnight: 'midnight 12_midnight',
  since: 'from since starting',
  unbounded: 'week weeks days months fortnight notice after before between reopen reopens reopening',
  filler: `open on in the every of_the_month of_each_month of_every_month of lunch dinner opening_hours\
    opening_times business_hours store_hours`,
};

const SPANISH: Words = {
  // M is left out, since it is written for both martes and miércoles.
  week: `l lu lun lunes | ma mar martes | x mi mie miercoles | j ju jue jueves | v vi vie viernes |\
    s sa sab sabado sabados | d do dom domingo domingos`,
  months: `ene enero | feb febrero | marzo | abr abril | mayo | jun junio | jul julio | ago agosto |\
    sep sept septiembre | oct octubre | nov noviembre | dic diciembre`,
  ordinals: 'primer primeros | segundo | tercer | cuarto | quinto | ultimo',
  everyDay: 'todos_los_dias lunes_a_lunes',
  weekend: 'fin_de_semana fines_de_semana',
  holidays: 'feriados festivos',
  someDays: 'verano invierno',
  to: 'a al hasta a_la hasta_la',
  and: 'y',
  except: 'excepto salvo',
  closed: 'cerrado',
  onward: 'cierre',
  unsaid: 'con_cita cita_previa consultar',
  hourUnit: 'hs hrs horas',
  midnight: 'medianoche',
  since: 'desde desde_el a_partir_del',
  unbounded: 'semana semanas aviso',
  filler: 'abierto de del en de_la desde_la el las los horario horarios de_mes del_mes de_cada_mes',
};

const FRENCH: Words = {
  clock: 24,
  week: `lu lun lundi | ma mar mardi | me mer mercredi | je jeu jeudi | ve ven vendredi |\
    sa sam samedi | di dim dimanche`,
  months: `janv janvier | fevr fevrier | mars | avr avril | mai | juin | juil juillet | aout |\
    sept septembre | oct octobre | nov novembre | dec decembre`,
  ordinals: 'premier 1er | deuxieme 2e | troisieme 3e | quatrieme 4e | cinquieme | dernier',
  everyDay: 'tous_les_jours 7j/7 7/7',
  holidays: 'jours_feries',
  someDays: 'ete hiver vacances_scolaires',
  to: 'a au',
  and: 'et',
  except: 'sauf',
  closed: 'ferme',
  unsaid: 'sur_rendez-vous sur_rdv',
  hourUnit: 'heures',
  noon: 'midi',
  midnight: 'minuit',
  since: 'a_partir_du des_le',
  // "Di-Sa" is German for Tuesday to Saturday. No French week starts on Sunday.
  unbounded: 'semaine semaines nouvel_ordre di-sa di_-_sa',
  filler: 'ouvert de du le les en horaires du_mois de_chaque_mois',
};

const GERMAN: Words = {
  clock: 24,
  week: `mo montag montags | di dienstag dienstags | mi mittwoch mittwochs | do donnerstag donnerstags |\
    fr freitag freitags | sa samstag samstags | so sonntag sonntags sonn-`,
  months: `jan januar | feb februar | marz | apr april | mai | jun juni | jul juli | aug august |\
    sep sept september | okt oktober | nov november | dez dezember`,
  ordinals: 'erster ersten | zweiter zweiten | dritter dritten | vierter vierten | funfter | letzter letzten',
  everyDay: 'taglich',
  holidays: 'feiertag feiertage feiertags feiertagen',
  someDays: 'sommer winter ferien schulferien',
  christmasEve: 'heiligabend',
  newYearsEve: 'silvester',
  newYearsDay: 'neujahr',
  to: 'bis',
  and: 'und u.',
  except: 'außer ausser',
  closed: 'geschlossen ruhetag',
  unsaid: 'nach_vereinbarung nach_absprache',
  hourUnit: 'uhr',
  since: 'ab seit',
  unbounded: 'woche wochen weiteres',
  filler: 'geoffnet von vom an im jeden im_monat offnungszeiten',
};

const DUTCH: Words = {
  clock: 24,
  week: 'ma maandag | di dinsdag | wo woensdag | do donderdag | vr vrijdag | za zaterdag | zo zondag',
  months: `jan januari | feb februari | mrt maart | apr april | mei | jun juni | jul juli | aug augustus |\
    sep september | okt oktober | nov november | dec december`,
  ordinals: 'eerste | tweede | derde | vierde | vijfde | laatste',
  holidays: 'feestdagen',
  to: 't/m tot',
  and: 'en',
  closed: 'gesloten',
  unsaid: 'op_afspraak',
  hourUnit: 'uur',
  since: 'vanaf',
  unbounded: 'week weken',
  filler: 'van van_de_maand',
};

const eachOf = (letters: string, names: (letter: string, place: number) => string): string =>
  [...letters].map(names).join('|');

const CHINESE: Words = {
  clock: 24,
  putsMonthFirst: true,
  week: `${eachOf('一二三四五六日', (day) => `${day} 周${day} 週${day} 星期${day} 禮拜${day} 礼拜${day}`)} 周天 週天 星期天`,
  ordinals: `${eachOf('一二三四五', (nth, place) => `第${nth} 第${place + 1}`)}| 最後一 最后一`,
  everyDay: '每天 每日 天天 全年无休 全年無休 無休 无休 無公休 無公休日',
  weekdays: '工作日 平日 平常日',
  weekend: '周末 週末',
  holidays: '节假日 節假日 法定节假日 國定假日 国定假日',
  daysOff: '假日 例假日',
  someDays: '夏季 冬季 夏令 冬令 旺季 淡季 寒假 暑假 寒暑假 隔週 隔周',
  newYearsDay: '元旦',
  lunarNewYear: `除夕 春節 春节 過年 过年 農曆春節 農曆除夕 農曆過年 農曆新年 大年初一 年初一 初一 初二 初三 初四 初五`,
  to: '至 到',
  and: '和 及 與 与',
  closed:
    '休息 休 公休 公休日 店休 店休日 休息日 休假 休館 休館日 休馆 休園 閉館 闭馆 不開放 不开放 不營業 不营业',
  allDay: '全天 全天候 全日 24小时 24小時',
  unsaid: '預約 预约 預約制 採預約制 需預約',
  morning: '上午 早上',
  afternoon: '下午',
  evening: '晚上 晚間',
  lastOrder: '最後點餐 最後點餐時間 最後入場 最後入園 最後入館 停止入場',
  noon: '中午12点 中午12點 中午12:00',
  hourUnit: '点 點 時 时 小時 小时',
  onward: '售完為止 賣完為止 售完为止 卖完为止',
  nextDay: '次日 凌晨 次日凌晨 隔日 翌日',
  unbounded: '起 後 后 前 暫停 暂停 除外',
  filler: `营业 營業 营业时间 營業時間 開放 开放 開放時間 开放时间 開館 每 每月 每逢 逢 個 个 固定 為 皆 全年 期間\
    中午 午餐 晚餐 早餐`,
};

const JAPANESE: Words = {
  clock: 24,
  putsMonthFirst: true,
  week: eachOf('月火水木金土日', (day) => `${day} ${day}曜 ${day}曜日`),
  ordinals: `${eachOf('一二三四五', (nth, place) => `第${nth} 第${place + 1}`)}| 最終`,
  everyDay: '毎日 年中無休 無休',
  weekdays: '平日',
  holidays: '祝 祝日',
  someDays: '夏季 冬季 隔週',
  turnOfYear: '年末年始',
  and: '・',
  closed: '定休 定休日 休み 休業 休',
  allDay: '24時間',
  morning: '午前',
  afternoon: '午後',
  lastOrder: 'l.o. l.o lo ラストオーダー',
  hourUnit: '時',
  nextDay: '翌',
  unbounded: '翌日 から',
  filler: '営業 営業時間 毎週 毎月',
};

export const WRITTEN: readonly Dialect[] = [ENGLISH, SPANISH, FRENCH, GERMAN, DUTCH, CHINESE, JAPANESE].map(
  (words) => dialect(words, SIGNS),
);
