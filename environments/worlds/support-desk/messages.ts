import type { Topic } from './model.ts';

/** What customers write. Some subjects and first sentences point at another topic on purpose. */
export const MESSAGES: Record<Topic, [subject: string, body: string][]> = {
  lockout: [
    ['Cannot log in', 'I got a new phone and my authenticator app is empty. Can you switch the codes off for me?'],
    [
      'Password problem',
      'My password works, but then it wants a six-digit code and I have lost the phone that makes them.',
    ],
    [
      'Locked out before a board meeting',
      'The authenticator keeps being refused and I have no backup codes. Please reset it.',
    ],
  ],
  invoice: [
    ['Paperwork for our audit', 'Our auditors want a copy of the latest invoice. Could you send the PDF?'],
    ['Billing question', 'No need to change or refund anything. I only need a copy of the last invoice for expenses.'],
    ['Missing document', 'The last invoice never reached me. Please send a copy to this address.'],
  ],
  refund: [
    [
      'Charged for seats we do not use',
      'We were billed for ten seats that nobody has used. We would like the money back.',
    ],
    ['About your invoice', 'We meant to cancel before the renewal went through. Can we have our money back?'],
    ['Renewal', 'The plan renewed without anyone here noticing. Please pay the last charge back.'],
  ],
  sso: [
    ['Okta', 'IT wants everyone to sign in through Okta from next month. How do we set up SAML?'],
    ['Login question', 'Can our staff use their company login instead of another password? We have a SAML provider.'],
    [
      'Security review',
      'Nothing is wrong, but our security team now requires single sign-on. Where do I turn on SAML?',
    ],
  ],
  sync: [
    ['Meetings missing', 'Meetings added in Outlook since this morning are not syncing to Fernhill.'],
    ['Is Fernhill down?', 'Our calendars have stopped syncing, and two rooms were double-booked as a result.'],
    ['Quick question', 'Changes on my laptop never show on the shared calendar. It says "syncing" and stays that way.'],
  ],
  intrusion: [
    [
      'Calendar looks odd',
      'Some meetings are not syncing. Also there is a new admin on our team that none of us recognize.',
    ],
    [
      'Small login thing',
      'My authenticator was replaced overnight, from a device in another country that I do not recognize.',
    ],
    [
      'Invoice address',
      'Can I get a copy of the invoice? Our billing email was changed to one that we do not recognize.',
    ],
  ],
  erasure: [
    [
      'Too many emails',
      'I am leaving the company. Stop the newsletters, and erase all personal data that you hold on me.',
    ],
    ['Account cleanup', 'Under Article 17 of the GDPR, I ask you to erase my personal data.'],
    [
      'Old profile',
      'My home address and photo are still in your system. Please erase them for good, backups included.',
    ],
  ],
};

export const SIGN_OFFS = ['Thanks.', 'No rush.', 'This is urgent!', 'Please deal with this first.', 'Kind regards.'];

export const COMPANIES = (
  'Ashgrove Dental, Bellwether Legal, Cobalt Freight, Dovetail Studio, Eastlake Schools, Foxglove Travel, ' +
  'Granary Foods, Halcyon Clinics, Ironbark Builders, Juniper Media, Kingfisher Marine, Lantern Theatre, ' +
  'Meridian Survey, Northgate Realty, Orchard Payroll, Pinnacle Gyms, Quarry Cycles, Redwing Labs'
).split(', ');
