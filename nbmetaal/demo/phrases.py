"""What the demo's synthetic messages are composed from.

`{a|b}` is a choice, and `<name>` is filled from `PARTS`.
`[a/b]` reads `a` in a report of fraud and `b` in its near miss.
"""

PARTS = {
    "open": "{||||Hi, |Hello, |Good morning, |Hi there, |Quick one: |Sorry to bother you, but |Urgent: |Dear team, }",
    "close": "{||||| Thanks.| Please help.| What should I do?| Can you look into it?| Please call me back."
    "| Many thanks in advance.| I have been on hold for an hour.| Let me know today if you can.}",
    "card": "{card|debit card|credit card|bank card|travel card}",
    "account": "{account|current account|savings account|joint account|business account}",
    "sum": "{$12|$19.99|$35|$48.50|$60|$85|$120|$149|$240|$375|$500|$780|$1,200|$2,500}",
    "when": "{today|yesterday|last night|this morning|on Monday|on Friday|last week|at the weekend|two days ago}",
    "shop": "{an electronics shop|a petrol station|a hotel|an airline|a gaming site|a supermarket|a jeweller"
    "|a taxi firm|a pharmacy|a restaurant|a streaming service|a furniture store}",
    "city": "{Lisbon|Toronto|Nairobi|Osaka|Lima|Oslo|Mumbai|Sydney|Chicago|Cairo|Prague|Seoul}",
    "payment": "{payment|charge|purchase|transaction|debit}",
    "relative": "{sister|brother|mother|father|partner|daughter|son|flatmate}",
    "app": "{the app|online banking|the mobile app|your website}",
}

FRAUD = [
    "there is a <payment> of <sum> at <shop> that I [never made/made twice by accident].",
    "I [do not recognise/need a receipt for] the <sum> <payment> from <shop> <when>.",
    "[someone/my <relative>] used my <card> at <shop> <when> [without my permission/as we agreed, but it is pending].",
    "my <card> was [stolen and the thief has spent/declined although I have only spent] <sum> <when>.",
    "<sum> was withdrawn in <city> <when>, [but I have never been there/by me, but the fee looks high].",
    "a caller [pretending to be/who works at] the bank [talked me into sending/helped me with sending] <sum> <when>.",
    "I clicked a link in a [fake text/text from you] and now <sum> is [gone from/pending in] my <account>.",
    "[a stranger/my <relative>] {got into|logged in to} my <account> and [moved money out/could not see the balance].",
    "[somebody/I] opened a {loan|credit line|second account} in my name [using my stolen identity/and need the terms].",
    "I {think|believe|am sure} my <card> was [cloned/damaged] at a cash machine in <city>, "
    "[as money keeps leaving/as it no longer works].",
    "I want to [report/learn how to avoid] {fraud|fraudulent activity|unauthorised payments} on my <account>.",
    "I paid <sum> to {a seller|an investment firm|a landlord} online and it [was a scam/has not arrived yet].",
    "my password and phone number were changed <when>, and [it was not me/now I need a new code].",
    "my <account> [has been hacked and emptied/has been closed and emptied as I asked] <when>.",
    "a cheque for <sum> was cashed <when> with [a forged/my new] signature.",
    "a payee I [have never heard of/added myself] appeared in <app> and was sent <sum>.",
]

# What the demo of several classes seeks besides fraud. No phrase of OTHER that is about one of these is used with it.
LOST = [
    "I {lost|mislaid|cannot find} my <card>{| <when>}{ and need another|, but nothing has been spent on it|}.",
    "my <card> {is missing|has gone missing|is nowhere to be found}{|, please block it}.",
    "I {left|dropped|forgot} my {wallet|purse|bag} with my <card> in it {on a train|in a taxi|at <shop>|in <city>}.",
]
FEE = [
    "why was I charged {a fee|an overdraft fee|a commission|an extra charge} of <sum> <when>?",
    "you took <sum> from my <account> for {upkeep|a late payment|paying abroad}, which nobody told me about.",
    "{please explain|I did not expect|can you waive} the <sum> {fee|surcharge|penalty} on my statement.",
]
REFUND = [
    "I am still waiting for a refund of <sum> from <shop>.",
    "I {returned my order to|cancelled my booking with} <shop> <when> and {my money has not come back|see no credit}.",
    "<shop> says it has {paid back|refunded|reimbursed} <sum>, but it is not in my <account>.",
]

OTHER = [
    "my new <card> {has not arrived|came with the wrong name|went to my old address}.",
    "how do I {activate|replace|freeze|renew} my <card>?",
    "I {forgot|want to change|was never sent} the PIN for my <card>.",
    "my <card> was declined at <shop> <when>{| although I have enough money| for the second time}.",
    "I {lost|mislaid|snapped} my <card> <when>{ and need another|, but nothing has been spent on it}.",
    "I am travelling to <city> {next week|in June|tomorrow}, will my <card> work there?",
    "what {exchange rate|fee|daily limit} applies if I take out cash in <city>?",
    "the cash machine in <city> {kept my <card>|gave me less than <sum>|was out of order} <when>.",
    "<shop> charged me <sum> twice <when>{| and says to ask you}.",
    "I am still waiting for a refund of <sum> from <shop>.",
    "I sent <sum> to my <relative> <when> and it {has not arrived|is still pending|came back}.",
    "how long does a transfer to <city> {take|need to clear}?",
    "please {cancel|move|raise} my {standing order|direct debit|monthly payment} of <sum>.",
    "why was I charged {a fee|interest|an overdraft fee} of <sum> <when>?",
    "<app> {crashes|logs me out|shows a blank page|is very slow} when I {open a statement|add a payee|sign in}.",
    "I {am locked out of|cannot sign in to|never get the code for} <app> since I changed my phone.",
    "I would like to {open|close|upgrade|rename} my <account>.",
    "can my <relative> be {added to|removed from} my <account>?",
    "I have {moved to <city>|changed my name|a new phone number} and need to update my details.",
    "could you send {a statement|a tax summary|proof of balance} for my <account>?",
    "what is the interest rate on {a mortgage|a car loan|my <account>} {at the moment|from next month}?",
    "my {salary|pension|rent|bonus} of <sum> was due <when> and is not in my <account>.",
    "can I {raise|lower|check} the limit on my <card>{| before I pay <shop>}?",
    "I applied for {a loan|an overdraft|a mortgage} <when> and have heard nothing.",
    "your colleague in the <city> branch was {very helpful|rather rude|wonderful} <when>.",
    "is the branch in <city> open {on Saturdays|late|over the holidays}?",
    "I cannot add my <card> to my {phone|watch|digital wallet}.",
    "the {cashback|points|welcome bonus} for my <payment> at <shop> never showed up.",
    "your fraud alert blocked my <payment> at <shop> <when>, but it really was me.",
    "does my <account> come with {fraud protection|travel insurance|purchase cover}?",
    "I paid in a cheque for <sum> <when>, when will it clear?",
    "I typed the wrong account number and sent <sum> by mistake <when>.",
]
