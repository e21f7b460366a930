"""Holds the table of each language for the `rules` detector, and one of what holds in every language.

The words of the common table are English, as the names of fields in logs and JSON are.
"""

from itertools import chain

from stdnum import luhn
from stdnum.cn import ric
from stdnum.de import idnr
from stdnum.dk import cpr
from stdnum.es import ccc, dni, nie
from stdnum.fr import nir
from stdnum.in_ import aadhaar
from stdnum.it import codicefiscale
from stdnum.nl import bsn
from stdnum.pl import nip, pesel, regon
from stdnum.pt import nif
from stdnum.ua import rntrc
from stdnum.us import ssn

from . import checksums
from .table import Certainty, Identifier, Language

_SCHEMES = r"4\d{18}|(?:4\d|5[0-8]|2[2-7]|8[12]|98)\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17}"

# For the countries whose own numbers have no checksum.
ACCOUNT = Identifier("BANK_ACCOUNT", r"\d{8,20}", Certainty.SHAPE)
PASSPORT = Identifier(
    "PASSPORT", r"[A-Z]{1,3}\d{6,8}|\d{9}|\d\d[A-Z]{2}\d{5}|[A-Z]\d\d[A-Z0-9]{5}\d", Certainty.SHAPE
)

_COMMON = Language(
    identifiers=(
        Identifier("BANK_ACCOUNT", r"[A-Z]{2}\d\d[A-Z0-9]{11,30}", Certainty.CERTAIN, checksums.iban),
        Identifier("CREDIT_CARD", _SCHEMES, Certainty.STRONG, luhn.is_valid),
        Identifier("CREDIT_CARD", r"[1-9]\d{11,18}", Certainty.WEAK, luhn.is_valid),
    ),
    cues={
        "BANK_ACCOUNT": "iban, bank account, account number, account no, acct, a/c",
        "CREDIT_CARD": "card, cards, visa, mastercard, maestro, amex, unionpay, diners, jcb, cc",
        "PASSPORT": "passport*",
        "PHONE": "tel, telephone, phone*, mobile, mob, cell, fax, sms, whatsapp, viber, msisdn",
        "DATE_OF_BIRTH": "dob, d.o.b., birth*, born",
        "SECRET": "password*, passwd, pwd, passphrase, passcode, secret*, token*, api key, access key,"
        " private key, secret key, credential*",
    },
    lookalikes="order, invoice, tracking, sku, ean, gtin, isbn, imei, timestamp, ticket, ref, serial",
    titles="mr, mr., mrs, mrs., ms., dr, dr., prof, prof.",
    labels="full name, first name, last name, surname, customer name",
)


# Bengali, in Bangladesh.
_BN = Language(
    region="BD",
    identifiers=(Identifier("BD_NID", r"\d{10}|\d{13}|(?:19|20)\d{15}", Certainty.SHAPE), ACCOUNT, PASSPORT),
    cues={
        "BD_NID": "এনআইডি*, পরিচয়পত্র*, পরিচয় পত্র*, স্মার্ট কার্ড*, ভোটার আইডি, nid",
        "BANK_ACCOUNT": "হিসাব*, অ্যাকাউন্ট*, একাউন্ট*, account",
        "CREDIT_CARD": "কার্ড*",
        "PASSPORT": "পাসপোর্ট*",
        "PHONE": "ফোন*, মোবাইল*, মুঠোফোন*, টেলিফোন*, কল, যোগাযোগ*, বিকাশ",
        "DATE_OF_BIRTH": "জন্ম*",
        "SECRET": "পাসওয়ার্ড*, টোকেন*, এপিআই কী, এপিআই কি, গোপন কোড",
    },
    lookalikes="অর্ডার*, চালান*, বিল, ইনভয়েস*, গ্রাহক নম্বর, গ্রাহক আইডি, পার্সেল*, ট্র্যাকিং, অভিযোগ*, রেফারেন্স,"
    " লেনদেন*, মামলা*, পরিমাণ",
    titles="জনাব, জনাবা, মিসেস, শ্রী, শ্রীমতী, ডা., ডাঃ, ড., আমার নাম",
    titles_after="সাহেব*",
    labels="নাম, গ্রাহক, রোগী, কর্মচারী, আবেদনকারী, প্রেরক, প্রাপক",
    stops="এবং, ও, এর, কে, থেকে, আজ, গতকাল, তার, তাঁর, আমি, আপনি, আপনার, এই, একটি, জন্য, সঙ্গে, সাথে, প্রিয়,"
    " বলেছেন, জানিয়েছেন, জনাব",
    addresses=(
        r"<start>(?:(?:বাড়ি|বাসা|ফ্ল্যাট|হোল্ডিং)(?: নং)?[ :#-]{0,2}(?=\d)<any>|গ্রাম: ?<any>"
        r"|<house>(?= ?,| <any> (?:রোড|সড়ক|লেন))(?: <any>){0,3})"
        r"(?:,\s?<any>:?(?: <any>){0,3}){1,5}?(?: ?- ?| )[1-9]\d{3}(?!\d)",
    ),
)


_DA_FLOOR = r"(?:,? (?:\d\d?|st)\.(?: sal)?(?: ?(?:tv|th|mf)\.?)?)?"
_DA_TOWN = r"<,>\d{4} <town>"

# Danish, in Denmark.
_DA = Language(
    region="DK",
    identifiers=(
        # A CPR number has had no checksum since 2007.
        Identifier(
            "DK_CPR", r"\d{10}", Certainty.WEAK, checksums.has_birth_date(cpr.get_birth_date), r"\d{6}-\d{4}"
        ),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "DK_CPR": "cpr*, personnum*, personnr",
        "BANK_ACCOUNT": "konto, kontoen, kontonum*, kontonr, bankkonto*, nemkonto*, reg.nr, reg. nr",
        "CREDIT_CARD": "kort, kortet, kortnum*, kreditkort*, betalingskort*, dankort*",
        "PASSPORT": "pas, passet, pasnum*",
        "PHONE": "telefon*, tlf, mobil*, ring, ringe, træffes",
        "DATE_OF_BIRTH": "født, fødsel*",
        "SECRET": "adgangskode*, kodeord*, nøgle*",
    },
    lookalikes="ordre*, bestilling*, faktura*, kundenum*, kundenr, pakke*, forsendelse*, sag, sagsn*, cvr*,"
    " varenum*, police*, beløb*",
    titles="hr., fru, frk., jeg hedder, mit navn er",
    labels="navn, fornavn, efternavn, kunde, patient, medarbejder, fra, til, kontaktperson, att.",
    addresses=(
        r"<start>(?:(?:Store|Lille|Gammel|Nørre|Sønder|Øster|Vester) )?<stem>"
        r"(?:gade|vej|allé|stræde|vænget|torv| Allé| Vej| Gade| Boulevard| Plads)"
        rf" <house>{_DA_FLOOR}(?:{_DA_TOWN})?",
        rf"<start><word> <house>{_DA_FLOOR}(?=,){_DA_TOWN}",
    ),
)


_DE_STREETS = "straße|strasse|str\\.|weg|allee|platz|gasse|ring|damm|ufer|chaussee"

# German, in Germany.
_DE = Language(
    region="DE",
    identifiers=(Identifier("DE_STEUER_ID", r"\d{11}", Certainty.STRONG, idnr.is_valid), ACCOUNT, PASSPORT),
    cues={
        "DE_STEUER_ID": "steuer id*, steueridentifikationsnummer, identifikationsnummer, idnr,"
        " steuernummer, tin",
        "BANK_ACCOUNT": "konto, kontonummer, kontonr, kto, bankverbindung",
        "CREDIT_CARD": "kreditkarte*, karte*, debitkarte*",
        "PASSPORT": "reisepass*, passnummer, pass",
        "PHONE": "telefon*, handy*, mobil*, rufnummer, festnetz*, rückruf*, anruf*, rufen, erreichbar,"
        " durchwahl",
        "DATE_OF_BIRTH": "geboren*, geburt*, geb.",
        "SECRET": "passwort*, kennwort*, schlüssel, zugangscode, zugangsdaten",
    },
    lookalikes="bestell*, auftrag*, rechnung*, kundennummer, kundennr, sendung*, paket*, artikel*, vorgang*,"
    " aktenzeichen, vertrag*, seriennummer, betrag",
    titles="herr, herrn, frau, hr., fr., ich heiße, ich heisse, mein name ist",
    labels="name, vorname, nachname, kunde, kundin, patient*, mitarbeiter*, ansprechpartner*, von,"
    " kontoinhaber*",
    addresses=(
        rf"<start>(?:<stem>(?i:{_DE_STREETS})|<stem>e[rs]? (?=[A-Z])(?i:{_DE_STREETS})) ?<house>(?:<,>"
        rf"(?:in )?\d{{5}} <town>)?",
        r"<start>(?:(?:Am|Im|An der|In der|Auf de[mr]|Zu[mr]|Unter den) )?<word> <house><,>\d{5} <town>",
    ),
)


_EN_STREETS = (
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|terrace|ter"
    "|circle|cir|parkway|pkwy|highway|hwy|trail|square|loop"
)
_EN_CITY = r"<,><town>,? [A-Z]{2}(?: \d{5}(?:-\d{4})?)?(?![A-Za-z])"

# English, in the United States.
_EN = Language(
    region="US",
    identifiers=(
        Identifier("US_SSN", r"\d{9}", Certainty.WEAK, ssn.is_valid, r"\d{3}[ -]\d\d[ -]\d{4}"),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "US_SSN": "ssn*, social security, social, ss#, taxpayer",
        "BANK_ACCOUNT": "account, checking, savings, routing, direct deposit",
        "PHONE": "call*, text me, reach me, dial, voicemail",
        "SECRET": "key",
    },
    lookalikes="customer number, customer no, customer id, case, confirmation, reference, parcel, shipment,"
    " barcode, policy, claim, transaction, amount, total",
    titles="ms, miss, mx., sir, my name is",
    labels="name, customer, client, patient, employee, from, to, contact, attn, signed, cardholder,"
    " applicant",
    addresses=(
        rf"<start><house> (?:[NSEW]{{1,2}}\.? )?"
        rf"(?:(?:<word>|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}(?i:{_EN_STREETS})\b"
        rf"(?: [NS][EW]\b)?(?:\.?,? (?:(?i:apt|apartment|suite|ste|unit)\.? |#)\w{{1,5}})?(?:\.?{_EN_CITY})?",
        rf"<start>P\.? ?O\.? Box \d{{1,6}}(?:{_EN_CITY})?",
    ),
)


# Spanish, in Spain.
_ES = Language(
    region="ES",
    identifiers=(
        Identifier("ES_DNI", r"\d{8}[A-Z]", Certainty.STRONG, dni.is_valid),
        Identifier("ES_DNI", r"[XYZ]\d{7}[A-Z]", Certainty.STRONG, nie.is_valid),
        Identifier("BANK_ACCOUNT", r"\d{20}", Certainty.STRONG, ccc.is_valid),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "ES_DNI": "dni, d.n.i., nif, nie, identidad",
        "BANK_ACCOUNT": "cuenta, ccc, transferencia",
        "CREDIT_CARD": "tarjeta*",
        "PASSPORT": "pasaporte*",
        "PHONE": "teléfono*, tfno, tlf, telf, móvil, llam*, fijo",
        "DATE_OF_BIRTH": "nacimiento, nací, nació, nacido, nacida, nac.",
        "SECRET": "contraseña*, clave*",
    },
    lookalikes="pedido*, factura*, número de cliente, envío, seguimiento, paquete, expediente, referencia,"
    " incidencia, contrato, importe, albarán",
    titles="señor, señora, señorita, sr., sra., srta., don, doña, dña., dra., doctor, doctora, me llamo,"
    " mi nombre es",
    labels="nombre, apellido*, cliente, clienta, paciente, empleado, empleada, titular, de, para, contacto",
    addresses=(
        r"<start>(?i:calle|c/|c\.|avenida|avda\.?|av\.|plaza|pza\.|paseo|camino|carretera|ronda|travesía|rambla)"
        r" ?<name>,? (?:(?:n\.?º|número) ?)?(?:<house>|s/n)(?:,? (?:\d\d?\.?[ºª]|bajo|ático)"
        r"(?: ?[A-Z]\b| izq\w{0,6}\.?| d\w{2,6}\.)?)?"
        r"(?:<,>\d{5},? <town>(?: \(<town>\))?)?",
    ),
)


# Persian, in Iran.
_FA = Language(
    region="IR",
    identifiers=(
        Identifier(
            "IR_NATIONAL_ID", r"\d{10}", Certainty.WEAK, checksums.iranian_national_id, r"\d{3}-\d{6}-\d"
        ),
        Identifier("BANK_ACCOUNT", r"\d{24}", Certainty.STRONG, checksums.iban_without("IR")),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "IR_NATIONAL_ID": "کد ملی*, شماره ملی*, کارت ملی*",
        "BANK_ACCOUNT": "شبا*, حساب*",
        "CREDIT_CARD": "کارت*",
        "PASSPORT": "گذرنامه*, پاسپورت*",
        "PHONE": "تلفن*, موبایل*, همراه, تماس, فکس",
        "DATE_OF_BIRTH": "تولد*, متولد, زاده, به دنیا",
        "SECRET": "رمز*, گذرواژه*, کلمه عبور, پسورد*, توکن*, کلید*",
    },
    lookalikes="سفارش*, فاکتور*, پیگیری, رهگیری, مرسوله, شماره مشتری, کد مشتری, پرونده, قرارداد, قبض,"
    " کد پستی, مبلغ",
    titles="آقای, خانم, جناب, سرکار, دکتر, مهندس, اسم من, نام من",
    labels="نام, نام خانوادگی, مشتری, بیمار, کارمند, گیرنده, فرستنده, متقاضی",
    stops="و, از, به, با, در, را, که, برای, است, هستم, بود, این, آن, هم, امروز, دیروز, عزیز, گرامی,"
    " محترم, سلام, گفت",
    addresses=(
        r"<start>(?:<any>، )?(?:خیابان|بلوار|میدان|بزرگراه)(?:،? <any>){1,10}?،? پلاک ?\d{1,4}"
        r"(?:،? (?:طبقه|واحد) <any>(?<!\.)){0,2}(?:،? کد ?پستی:? \d{5}-?\d{5})?",
    ),
)


# French, in France.
_FR = Language(
    region="FR",
    identifiers=(
        Identifier("FR_NIR", r"[1-478]\d{4}(?:\d\d|2[AB])\d{8}", Certainty.STRONG, nir.is_valid),
        Identifier("BANK_ACCOUNT", r"\d{23}", Certainty.STRONG, checksums.iban_without("FR76")),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "FR_NIR": "nir, sécurité sociale, sécu, insee, carte vitale, assuré*",
        "BANK_ACCOUNT": "rib, compte, virement",
        "CREDIT_CARD": "carte*, cb",
        "PASSPORT": "passeport*",
        "PHONE": "téléphon*, portable, appel*, rappel*, joindre, joignable",
        "DATE_OF_BIRTH": "naissance, né le, née le, né(e) le, né à, née à",
        "SECRET": "mot de passe, mdp, clé, clef, jeton, code d'accès",
    },
    lookalikes="commande*, facture*, numéro client, numéro de client, colis, suivi, dossier, référence, réf,"
    " siret, siren, contrat, montant",
    titles="monsieur, madame, mademoiselle, m., mme, mlle, maître, docteur, je m'appelle",
    labels="nom, prénom, client, cliente, patient*, salarié*, titulaire, de, destinataire, contact",
    addresses=(
        r"<start><house>(?: bis| ter)?,? (?i:rue|avenue|av\.?|boulevard|bd\.?|place|allée|impasse|chemin|quai"
        r"|route|cours|square|passage) <name>(?:<,>(?:à )?\d{5} <town>)?",
    ),
)


# Hindi, in India.
_HI = Language(
    region="IN",
    identifiers=(
        Identifier("IN_AADHAAR", r"\d{12}", Certainty.WEAK, aadhaar.is_valid, r"\d{4}[ -]\d{4}[ -]\d{4}"),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "IN_AADHAAR": "आधार, यूआईडी, aadhaar, aadhar, uid",
        "BANK_ACCOUNT": "खाता, खाते, अकाउंट, account",
        "CREDIT_CARD": "कार्ड",
        "PASSPORT": "पासपोर्ट",
        "PHONE": "फ़ोन, मोबाइल, दूरभाष, कॉल, संपर्क, व्हाट्सऐप, मो.",
        "DATE_OF_BIRTH": "जन्म*, पैदा",
        "SECRET": "पासवर्ड, कुंजी, टोकन, कूटशब्द",
    },
    lookalikes="ऑर्डर, आदेश, चालान, बिल, इनवॉइस, ग्राहक संख्या, ग्राहक आईडी, पार्सल, ट्रैकिंग, शिकायत, संदर्भ,"
    " लेनदेन, पॉलिसी, राशि, pnr, utr",
    titles="श्री, श्रीमती, श्रीमान, सुश्री, डॉ., डॉक्टर, मेरा नाम",
    titles_after="जी",
    labels="नाम, ग्राहक, मरीज़, रोगी, कर्मचारी, खाताधारक, आवेदक, प्रेषक",
    stops="का, की, के, को, ने, से, में, पर, और, है, हैं, था, थी, हूँ, हूं, द्वारा, तथा, या, भी, यह, वह, आज, कल,"
    " आप, नमस्ते, धन्यवाद, हाँ, नहीं, प्रिय, श्री, श्रीमती",
    addresses=(
        r"<start>(?:(?:मकान|फ़्लैट|प्लॉट) (?:नं\.?|नंबर|संख्या) ?)?(?:[A-Z]-)?<house>"
        r"(?:,\s?<any>(?: <any>){0,3}){1,5}?(?: ?- ?|,? )[1-9]\d\d ?\d{3}(?!\d)",
    ),
)


# Italian, in Italy.
_IT = Language(
    region="IT",
    identifiers=(
        # Letters take the place of digits where two people would otherwise share a code.
        Identifier(
            "IT_CODICE_FISCALE",
            r"[A-Z]{6}[\dL-V]{2}[A-EHLMPRST][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]",
            Certainty.CERTAIN,
            codicefiscale.is_valid,
        ),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "IT_CODICE_FISCALE": "codice fiscale, cf, c.f.",
        "BANK_ACCOUNT": "conto, c/c, bonifico",
        "CREDIT_CARD": "carta, carte",
        "PASSPORT": "passaport*",
        "PHONE": "telefon*, cellulare, chiam*, richiam*, recapito",
        "DATE_OF_BIRTH": "nascita, nato, nata",
        "SECRET": "chiave, parola d'ordine, codice di accesso, credenziali",
    },
    lookalikes="ordine, fattura, codice cliente, numero cliente, spedizione, pacco, pratica, protocollo,"
    " contratto, partita iva, p.iva, importo",
    titles="signor, signore, signora, sig., sig.ra, dott., dott.ssa, dottor, dottoressa, avv., ing.,"
    " mi chiamo",
    labels="nome, cognome, nominativo, cliente, paziente, dipendente, intestatari*, da, referente",
    addresses=(
        r"<start>(?i:via|viale|v\.le|piazza|piazzale|p\.zza|corso|c\.so|largo|vicolo|strada|lungomare) <name>"
        r",? (?:n\. ?)?<house>(?:/[A-Z]\b)?(?:,? int\. ?\d{1,3})?(?:<,>\d{5} <town>(?: \([A-Z]{2}\))?)?",
    ),
)


_NL_TOWN = r"<,>\d{4} ?[A-Z]{2},? {1,2}(?:'s-)?<town>"

# Dutch, in the Netherlands.
_NL = Language(
    region="NL",
    identifiers=(
        Identifier("NL_BSN", r"\d{8,9}", Certainty.WEAK, bsn.is_valid, r"\d{4}\.\d\d\.\d{3}"),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "NL_BSN": "bsn, burgerservicenummer*, sofi*",
        "BANK_ACCOUNT": "rekening*, bankrekening*",
        "CREDIT_CARD": "creditcard*, kaart*, betaalkaart*",
        "PASSPORT": "paspoort*",
        "PHONE": "telefoon*, mobiel*, bel, bellen, terugbellen, bereikbaar",
        "DATE_OF_BIRTH": "geboren, geboorte*, geb.",
        "SECRET": "wachtwoord*, sleutel, toegangscode",
    },
    lookalikes="bestel*, ordernummer, factuur*, klantnummer, pakket*, zending*, dossier*, kenmerk, kvk,"
    " polis*, artikel*, bedrag",
    titles="meneer, mevrouw, de heer, heer, dhr., mevr., mw., mijn naam is, ik heet",
    labels="naam, voornaam, achternaam, klant, patiënt, medewerker, van, aan, contactpersoon, t.a.v.",
    addresses=(
        r"<start>(?:(?:Van|De|Sint|Prins|Koningin|Burgemeester|Nieuwe|Oude) )?"
        rf"<stem>(?:straat|laan|weg|plein|gracht|kade|singel|dijk|dreef|hof|pad|steeg)"
        rf" <house>(?:{_NL_TOWN})?",
        rf"<start><word>(?: <word>)? <house>{_NL_TOWN}",
    ),
)


# Polish.
_PL = Language(
    region="PL",
    identifiers=(
        Identifier("PESEL", r"\d{11}", Certainty.STRONG, pesel.is_valid),
        Identifier(
            "NIP", r"\d{10}", Certainty.WEAK, nip.is_valid, r"\d{3}-\d{3}-\d\d-\d\d|\d{3}-\d\d-\d\d-\d{3}"
        ),
        Identifier("NIP", r"PL\d{10}", Certainty.STRONG, nip.is_valid),
        Identifier("REGON", r"\d{9}", Certainty.WEAK, regon.is_valid),
        Identifier("REGON", r"\d{14}", Certainty.STRONG, regon.is_valid),  # two check digits
        Identifier("ID_CARD", r"[A-Z]{3}\d{6}", Certainty.STRONG, checksums.polish_id_card),
        Identifier("PASSPORT", r"[A-Z]{2}\d{7}", Certainty.WEAK, checksums.polish_passport),
        Identifier("BANK_ACCOUNT", r"\d{26}", Certainty.STRONG, checksums.iban_without("PL")),
    ),
    cues={
        "PESEL": "pesel*, ewidencyjn*",
        "NIP": "nip, nipu, nipem, nipie, vat, podatkow*, podatnik*",
        "REGON": "regon*, statystyczn*, gus",
        "ID_CARD": "dowód, dowod*, tożsamości",
        "PASSPORT": "paszpor*",
        "BANK_ACCOUNT": "konto, konta, koncie, rachun*, nrb, przelew*",
        "CREDIT_CARD": "kart*, karcie",
        "PHONE": "telefon*, komórk*, kom., dzwoni*, zadzwo*, oddzwo*, faks*",
        "DATE_OF_BIRTH": "urodz*, ur.",
        "SECRET": "hasło, hasła, hasłem, haśle, klucz*, sekret, kod dostępu",
    },
    lookalikes="zamówie*, faktur*, fv, krs, przesył*, pacz*, list* przewozow*, numer* klienta, nr klienta,"
    " zgłosze*, reklamacj*, umow*, seryjn*, kod* kreskow*, kwot*, produkt*, transakcj*, spraw*",
    titles="pan, pana, panu, panem, panie, pani, panią, mgr, inż., mec., nazywam się, mam na imię,"
    " nazwiskiem",
    labels="imię, nazwisko, klient, klientka, pracownik, pracownica, pacjent*, nabywca, odbiorca, nadawca,"
    " od, do, osoba kontaktowa, kontakt, podpis, zgłaszając*",
    addresses=(
        r"<start>(?i:ul\.|al\.|pl\.|os\.|ul|ulic[aęy]|ale[ij][ae]?|placu?|osiedl[eu]) ?<name> <house>"
        r"(?:,? (?:m\.?|lok\.?) ?\d{1,4})?(?:<,>\d\d-\d{3} <town>|, <town>)?",
        r"<start><word>(?: <word>)? <house><,>\d\d-\d{3} <town>",
    ),
)


# Portuguese, in Portugal.
_PT = Language(
    region="PT",
    identifiers=(
        Identifier("PT_NIF", r"\d{9}", Certainty.WEAK, nif.is_valid),
        Identifier("PT_NIF", r"PT\d{9}", Certainty.STRONG, nif.is_valid),
        Identifier("BANK_ACCOUNT", r"\d{21}", Certainty.STRONG, checksums.iban_without("PT50")),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "PT_NIF": "nif, contribuinte, fiscal, nipc",
        "BANK_ACCOUNT": "nib, conta, transferência",
        "CREDIT_CARD": "cartão, cartões",
        "PASSPORT": "passaporte*",
        "PHONE": "telefon*, telemóvel, tlm, telef, ligue*, ligar, contacto",
        "DATE_OF_BIRTH": "nascimento, nasci, nasceu, nascido, nascida, nasc.",
        "SECRET": "palavra passe, senha*, chave*, código de acesso",
    },
    lookalikes="encomenda*, fatura*, factura*, número de cliente, envio, processo, referência, pedido,"
    " contrato, apólice, montante",
    titles="senhor, senhora, sr., sra., dona, dra., doutor, doutora, eng., chamo-me, o meu nome é",
    labels="nome, apelido, cliente, utente, doente, paciente, colaborador*, titular, de, para",
    addresses=(
        r"<start>(?i:rua|r\.|avenida|av\.|praça|praceta|largo|travessa|tv\.|alameda"
        r"|estrada|calçada|beco) <name>"
        r",? (?:n\.?º ?|lote )?<house>(?:,? (?:\d\d?\.?º|(?i:r/c))"
        r"(?: (?i:esq|dto|dt|dir|frente|andar)\w{0,5}\.?| [A-Z]\b)?)?"
        r"(?:<,>\d{4}-\d{3} <town>)?",
    ),
)


_SV_NUMBER = r"\d\d(?:0[1-9]|1[0-2])(?:[06][1-9]|[1278]\d|[39][01])\d{4}"
_SV_TOWN = r"(?:,? lgh \d{4})?<,>\d{3} ?\d\d <town>"

# Swedish, in Sweden.
_SV = Language(
    region="SE",
    identifiers=(
        Identifier(
            "SE_PERSONNUMMER", rf"(?:18|19|20){_SV_NUMBER}", Certainty.STRONG, checksums.swedish_personnummer
        ),
        Identifier(
            "SE_PERSONNUMMER", _SV_NUMBER, Certainty.WEAK, checksums.swedish_personnummer, r"\d{6}[-+]\d{4}"
        ),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "SE_PERSONNUMMER": "personnum*, personnr, pnr, samordningsnum*",
        "BANK_ACCOUNT": "konto, kontot, kontonum*, kontonr, bankkonto*, lönekonto*, clearing*, bankgiro*",
        "CREDIT_CARD": "kort, kortet, kortnum*, kreditkort*, betalkort*, bankkort*",
        "PASSPORT": "pass, passet, passnum*",
        "PHONE": "telefon*, tfn, mobil*, ring, ringa, nås",
        "DATE_OF_BIRTH": "född, föddes, födelse*",
        "SECRET": "lösenord*, nyckel*, åtkomstkod*",
    },
    lookalikes="ordernum*, ordernr, beställning*, faktura*, kundnum*, kundnr, kolli*, paket*, ärende*, ocr*,"
    " organisationsnum*, org.nr, artikel*, belopp*",
    titles="herr, fru, fröken, doktor, jag heter, mitt namn är",
    labels="namn, förnamn, efternamn, kund, patient, anställd, från, till, kontaktperson",
    addresses=(
        r"<start>(?:(?:Stora|Lilla|Norra|Södra|Östra|Västra) )?<stem>"
        rf"(?:gatan|vägen|gränd|torget|stigen|backen|allén| väg| gata) <house>(?:{_SV_TOWN})?",
        rf"<start><word> <house>{_SV_TOWN}",
    ),
)


_UK_TOWN = r"(?:м\.|с\.|смт\.?) ?<town>"

# Ukrainian.
_UK = Language(
    region="UA",
    identifiers=(Identifier("UA_RNTRC", r"\d{10}", Certainty.WEAK, rntrc.is_valid), ACCOUNT, PASSPORT),
    cues={
        "UA_RNTRC": "рнокпп, іпн, інн, ідентифікаційн*, податков*, платника податків",
        "BANK_ACCOUNT": "рахунок, рахунк*, р/р",
        "CREDIT_CARD": "карт*",
        "PASSPORT": "паспорт*",
        "PHONE": "тел, телефон*, моб, мобільн*, дзвон*, зателефон*, передзвон*, подзвон*",
        "DATE_OF_BIRTH": "народж*, народи*, д.н., р.н., р. н.",
        "SECRET": "парол*, ключ*, токен*, код доступу",
    },
    lookalikes="замовлен*, накладн*, ттн, посилк*, відправлен*, номер клієнта, заявк*, звернен*, договір,"
    " договор*, єдрпоу, артикул*, сум*",
    titles="пан, пана, пану, панові, паном, пане, пані, громадян*, лікар*, мене звати, мене звуть",
    labels="піб, ім'я, прізвище, клієнт*, пацієнт*, працівни*, отримувач*, одержувач*, від, кому",
    addresses=(
        rf"<start>(?:\d{{5}}, )?"
        rf"(?:{_UK_TOWN}, )?(?i:вул\.|вулиц[яіюе]|просп\.|проспект[іу]?|пров\."
        rf"|провул\w{{2}}|бульв?\.|бульвар[іу]?|пл\.|площ[аіу])"
        r" ?<name>,? (?:буд\. ?)?<house>(?:,? (?:кв\.|оф\.) ?\d{1,4})?"
        rf"(?:, (?:{_UK_TOWN}|<town>))?(?:, <word> обл\.)?(?:,? \d{{5}}(?!\d))?",
    ),
)


_has_birth_date = checksums.has_birth_date(ric.get_birth_date)


def _resident_id(value: str) -> bool:
    # ric.is_valid also wants the county to be older than the holder, which real numbers need not meet.
    return value[-1] == ric.calc_check_digit(value) and _has_birth_date(value)


_ZH_PLACE = r"(?:(?![在是为到至于往址的住寄])<han>)"

# Chinese, in mainland China.
_ZH = Language(
    region="CN",
    identifiers=(
        Identifier("CN_RESIDENT_ID", r"[1-8]\d{5}(?:18|19|20)\d{9}[\dX]", Certainty.STRONG, _resident_id),
        ACCOUNT,
        PASSPORT,
    ),
    cues={
        "CN_RESIDENT_ID": "身份证, 身份号码, 证件号",
        "BANK_ACCOUNT": "账号, 帐号, 账户, 帐户",
        "CREDIT_CARD": "卡号, 信用卡, 银行卡, 借记卡, 储蓄卡",
        "PASSPORT": "护照",
        "PHONE": "电话, 手机, 致电, 拨打, 联系方式, 座机, 传真, 回电",
        "DATE_OF_BIRTH": "出生, 生日, 生于",
        "SECRET": "密码, 密钥, 秘钥, 令牌, 口令",
    },
    lookalikes="订单, 发票, 单号, 快递, 客户编号, 会员号, 工单, 流水号, 合同, 条码, 序列号, 案号, 金额",
    titles="我叫, 名叫, 名字是, 名字叫",
    titles_after="先生, 女士, 小姐",
    labels="姓名, 客户, 患者, 员工, 联系人, 收件人, 发件人, 申请人, 户名, 持卡人, 原告, 被告",
    stops="的, 是, 和, 与, 给, 请, 向, 由, 为, 了, 在, 把, 被, 对, 让, 到, 找, 这, 那, 位, 我, 您, 你,"
    " 好, 户, 者, 系, 知, 谢",
    addresses=(
        rf"(?:{_ZH_PLACE}{{2,6}}?(?:省|自治区))?(?:{_ZH_PLACE}{{2,4}}?[市区县]){{1,3}}<han>{{1,12}}?[路街道巷]"
        r"\d{1,5}[号弄](?:<han>{0,8}?[A-Z\d]{1,5}(?:号楼|单元|[号栋幢座楼层室])){0,4}",
    ),
)


LANGUAGES = {
    "bn": _BN,
    "da": _DA,
    "de": _DE,
    "en": _EN,
    "es": _ES,
    "fa": _FA,
    "fr": _FR,
    "hi": _HI,
    "it": _IT,
    "nl": _NL,
    "pl": _PL,
    "pt": _PT,
    "sv": _SV,
    "uk": _UK,
    "zh": _ZH,
}


def identifiers_of(language: str) -> list[Identifier]:
    """Returns the identifiers of a language: its own, and then the common ones."""
    return list(chain.from_iterable(table.identifiers for table in tables_for(language)))


def tables_for(language: str) -> list[Language]:
    """Returns the language's own table, if it has one, and then the common one."""
    return [LANGUAGES[language], _COMMON] if language in LANGUAGES else [_COMMON]
