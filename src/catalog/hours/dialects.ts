/**
 * What a word or sign means. `onward` stands for a closing time that is not given, and `filler` for nothing.
 * `morning`, `afternoon` and `evening` stand before their time. `foreign` rules its dialect out.
 */
export type Meaning =
  | 'to'
  | 'and'
  | 'comma'
  | 'except'
  | 'stop'
  | 'closed'
  | 'allDay'
  | 'onward'
  | 'am'
  | 'pm'
  | 'morning'
  | 'afternoon'
  | 'evening'
  | 'hourUnit'
  | 'noon'
  | 'midnight'
  | 'nextDay'
  | 'foreign'
  | 'filler';

/** Bit 0 is Monday. Public holidays have no bit, since their dates are not known. */
export type Days = number;
export const EVERY_DAY: Days = 0b1111111;
const NAMED_DAYS = { everyDay: EVERY_DAY, weekdays: 0b0011111, weekend: 0b1100000, holidays: 0 };

/** Each value lists phrases in lower case and without accents, with `_` for a space within one. */
type Phrases = Partial<Record<Meaning | keyof typeof NAMED_DAYS, string>>;

/** One way to write hours. A text keeps to one, since "Do" is a Thursday in German and a Sunday in Spanish. */
export type Dialect = ReadonlyMap<string, Meaning | Days>;

/** `week` has the names of each day from Monday on, with `|` between days. */
function dialect(week: string, ...lists: Phrases[]): Dialect {
  const meanings = new Map<string, Meaning | Days>();
  const add = (phrases: string, meaning: Meaning | Days): void => {
    for (const phrase of phrases.trim().split(/ +/)) meanings.set(phrase.replaceAll('_', ' '), meaning);
  };
  for (const [day, names] of week.split('|').entries()) add(names, 1 << day);
  for (const [name, phrases] of lists.flatMap((list) => Object.entries(list)))
    add(phrases, NAMED_DAYS[name as keyof typeof NAMED_DAYS] ?? name);
  return meanings;
}

export const OPEN_STREET_MAP = dialect('mo | tu | we | th | fr | sa | su', {
  holidays: 'ph',
  to: '-',
  comma: ',',
  stop: ';',
  closed: 'off closed',
  allDay: '24/7',
  onward: '+',
  filler: 'open :',
});

const SIGNS: Phrases = {
  to: '- ~',
  and: '& / 、',
  comma: ', /_',
  stop: '; | \n · • 。',
  allDay: '24/7 24x7 24h/24 24/24',
  onward: '+',
  am: 'am a.m. a.m',
  pm: 'pm p.m. p.m',
  hourUnit: 'h',
  filler: ': . ( )',
};

const written = (week: string, phrases: Phrases): Dialect => dialect(week, SIGNS, phrases);
const CHINESE_WEEK = [...'一二三四五六日']
  .map((day) => `${day} 周${day} 週${day} 星期${day}`)
  .join('|')
  .concat(' 周天 週天 星期天');

export const WRITTEN: readonly Dialect[] = [
  written(
    'm mo mon monday mondays | tu tue tues tuesday tuesdays | w we wed weds wednesday wednesdays |' +
      'th thu thur thurs thursday thursdays | f fr fri friday fridays | sa sat saturday saturdays |' +
      'su sun sunday sundays',
    {
      everyDay: 'daily everyday every_day all_week 7_days 7_days_a_week seven_days_a_week',
      weekdays: 'weekday weekdays',
      weekend: 'weekend weekends',
      holidays: 'ph holidays public_holidays bank_holidays',
      to: 'to till til until thru through',
      and: 'and',
      except: 'except',
      closed: 'closed off',
      allDay: 'always_open 24_hours_a_day 24_hrs_a_day 24_hours_per_day',
      onward: 'late close closing',
      am: 'a',
      pm: 'p',
      hourUnit: 'hr hrs hour hours',
      noon: 'noon midday 12_noon 12noon',
      midnight: 'midnight 12_midnight',
      filler: 'open from on opening_hours opening_times business_hours store_hours',
    },
  ),
  written(
    // M is left out, since it is written for both martes and miércoles.
    'l lu lun lunes | ma mar martes | x mi mie miercoles | j ju jue jueves | v vi vie viernes |' +
      's sa sab sabado sabados | d do dom domingo domingos',
    {
      everyDay: 'todos_los_dias lunes_a_lunes',
      weekend: 'fin_de_semana fines_de_semana',
      holidays: 'feriados festivos',
      to: 'a al hasta a_la hasta_la',
      and: 'y',
      except: 'excepto salvo',
      closed: 'cerrado',
      onward: 'cierre',
      hourUnit: 'hs hrs horas',
      midnight: 'medianoche',
      filler: 'abierto de desde de_la desde_la el las los horario horarios',
    },
  ),
  written(
    'lu lun lundi | ma mar mardi | me mer mercredi | je jeu jeudi | ve ven vendredi |' +
      'sa sam samedi | di dim dimanche',
    {
      everyDay: 'tous_les_jours 7j/7 7/7',
      holidays: 'jours_feries',
      to: 'a au',
      and: 'et',
      except: 'sauf',
      closed: 'ferme',
      hourUnit: 'heures',
      noon: 'midi',
      midnight: 'minuit',
      // German for Tuesday to Saturday. No French week starts on Sunday.
      foreign: 'di-sa di_-_sa',
      filler: 'ouvert de du le horaires',
    },
  ),
  written(
    'mo montag montags | di dienstag dienstags | mi mittwoch mittwochs | do donnerstag donnerstags |' +
      'fr freitag freitags | sa samstag samstags | so sonntag sonntags',
    {
      everyDay: 'taglich',
      holidays: 'feiertage feiertags',
      to: 'bis',
      and: 'und u.',
      except: 'außer ausser',
      closed: 'geschlossen ruhetag',
      hourUnit: 'uhr',
      filler: 'geoffnet von offnungszeiten',
    },
  ),
  written('ma maandag | di dinsdag | wo woensdag | do donderdag | vr vrijdag | za zaterdag | zo zondag', {
    to: 't/m tot',
    and: 'en',
    closed: 'gesloten',
    hourUnit: 'uur',
    filler: 'van',
  }),
  written(CHINESE_WEEK, {
    everyDay: '每天 每日 全年无休 全年無休',
    weekdays: '工作日',
    weekend: '周末 週末',
    holidays: '节假日 節假日',
    to: '至 到',
    and: '和 及',
    closed: '休息',
    allDay: '全天 24小时 24小時',
    morning: '上午 早上',
    afternoon: '下午',
    evening: '晚上',
    noon: '中午12点 中午12點 中午12:00',
    hourUnit: '点 點',
    nextDay: '次日 凌晨 次日凌晨',
    filler: '营业 營業 营业时间 營業時間',
  }),
  written([...'月火水木金土日'].map((day) => `${day} ${day}曜 ${day}曜日`).join('|'), {
    everyDay: '毎日 年中無休 無休',
    weekdays: '平日',
    holidays: '祝 祝日',
    and: '・',
    closed: '定休 定休日 休み',
    allDay: '24時間',
    morning: '午前',
    afternoon: '午後',
    hourUnit: '時',
    nextDay: '翌',
    filler: '営業 営業時間',
  }),
];
